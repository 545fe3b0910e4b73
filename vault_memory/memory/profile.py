"""The interview's questions, and its answers in the user's profile. Each answer is one entry."""

from dataclasses import dataclass

from vault_memory.memory.entries import validation, write
from vault_memory.memory.entries.lookup import EntrySelector
from vault_memory.memory.entries.results import Written
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.entry import Entry
from vault_memory.store.read.catalog import Scope


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    label: str  # begins the entry, so that the answer makes sense without the question

    @property
    def tag(self) -> str:
        return f"interview/{self.key}"


QUESTIONS = (
    Question("name", "What should your agents call you?", "Name"),
    Question("timezone", "Which time zone are you in?", "Time zone"),
    Question("tools", "Which languages and tools do you use most?", "Main languages and tools"),
    Question("editor", "Which editor do you use?", "Editor"),
    Question("tone", "How should answers be written (brief, detailed, blunt)?", "Preferred tone of answers"),
    Question("work-style", "How do you like to work (plan first, small steps, ask often)?", "Work style"),
    Question("other", "Anything else that your agents should know?", "Also about the user"),
)


def answers(store: Store) -> dict[str, str]:
    """Return the stored answers, by the key of their question."""
    entries = _entries(store)
    return {
        question.key: _split_first_line(entry)[0].removeprefix(f"{question.label}: ")
        for question, entry in entries.items()
    }


def save(store: Store, caller: Caller, question: Question, answer: str) -> Written:
    """Store an answer as the first line of its entry. Any lines that a person added below it are kept."""
    text = " ".join([f"{question.label}:", *validation.text(answer, "the answer", store.guard).split()])
    if earlier := _entries(store).get(question):
        return write.replace_text(
            store, caller, EntrySelector(id=earlier.path), text + _split_first_line(earlier)[1]
        )
    return write.add(store, caller, text, target="user", tags=[question.tag])


def _split_first_line(entry: Entry) -> tuple[str, str]:
    answer, newline, rest = entry.text.partition("\n")
    return answer, newline + rest


def _entries(store: Store) -> dict[Question, Entry]:
    """Find each answer by its tag, or else as a one-line entry that begins with its label."""
    profile = store.read(lambda view: view.catalog.entries(Scope(targets=("user",))))
    return {
        question: entry
        for question in QUESTIONS
        for entry in sorted(profile, key=lambda entry: question.tag in entry.tags)  # a tagged one wins
        if question.tag in entry.tags
        or (entry.text.startswith(f"{question.label}: ") and "\n" not in entry.text)
    }
