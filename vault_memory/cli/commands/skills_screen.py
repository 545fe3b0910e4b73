"""The skills manager's screen and keys."""

from collections.abc import Callable

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Point
from prompt_toolkit.filters import Condition, FilterOrBool, has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, Dimension, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput

from vault_memory.base.dates import day
from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line, plural, printable
from vault_memory.cli.commands.skills_manager import Manager
from vault_memory.store import Store
from vault_memory.store.caller import Caller

_DIM = "fg:ansibrightblack"
_KEYS = "/ search  space mark  a all  g global  p project  d delete  ←→ scroll  q quit"
_SEARCH_KEYS = "enter keep the filter  esc clear it  ↑↓ choose"
_LIST_ROWS = 10
_PREVIEW_STEP = 5


def manage(store: Store, caller: Caller) -> None:
    _Screen(Manager(store, caller)).application.run()


class _Screen:
    def __init__(self, manager: Manager) -> None:
        self._manager = manager
        self._confirming = False
        self._scrolled = 0
        self._query = Buffer(multiline=False, on_text_changed=lambda _: self._act(self._filter))
        rows = FormattedTextControl(
            self._rows,
            focusable=True,
            show_cursor=False,
            get_cursor_position=lambda: Point(0, manager.position),
        )
        self._list = Window(rows, height=Dimension(min=1, max=_LIST_ROWS), dont_extend_height=True)
        screen = HSplit(
            [
                Window(FormattedTextControl(self._title), height=1),
                Window(BufferControl(self._query, [BeforeInput("Search: ", _DIM)]), height=1),
                self._list,
                Window(height=1, char="─", style=_DIM),
                Window(FormattedTextControl(self._preview), wrap_lines=True, height=Dimension(preferred=0)),
                Window(FormattedTextControl(self._footer), wrap_lines=True, dont_extend_height=True),
            ]
        )
        self.application: Application[None] = Application(
            Layout(screen, self._list), key_bindings=self._bindings(), full_screen=True
        )
        self.application.ttimeoutlen = self.application.timeoutlen = 0.05  # so that Escape answers at once

    def _bindings(self) -> KeyBindings:
        manager, bindings = self._manager, KeyBindings()
        confirming = Condition(lambda: self._confirming)
        searching, browsing = has_focus(self._query), has_focus(self._list) & ~confirming

        def bind(keys: str, when: FilterOrBool, action: Callable[[], object]) -> None:
            for key in keys.split():
                bindings.add(key, filter=when)(lambda _: self._act(action))

        bind("up c-p", ~confirming, lambda: manager.step(-1))
        bind("down c-n", ~confirming, lambda: manager.step(1))
        bind("k", browsing, lambda: manager.step(-1))
        bind("j", browsing, lambda: manager.step(1))
        bind("pageup", browsing, lambda: manager.step(-_LIST_ROWS))
        bind("pagedown", browsing, lambda: manager.step(_LIST_ROWS))
        bind("left", browsing, lambda: self._scroll(-_PREVIEW_STEP))
        bind("right", browsing, lambda: self._scroll(_PREVIEW_STEP))
        bind("space", browsing, manager.mark)
        bind("a", browsing, manager.mark_all)
        bind("g", browsing, lambda: manager.move("global"))
        bind("p", browsing, lambda: manager.move("project"))
        bind("d delete", browsing, self._ask)
        bind("y", confirming, manager.delete)
        bind("<any> enter escape up down", confirming, lambda: None)
        bind("/", browsing, lambda: self.application.layout.focus(self._query))
        bind("enter tab", searching, lambda: self.application.layout.focus(self._list))
        bind("escape", ~confirming, self._back)
        bind("q", browsing, lambda: self.application.exit())
        bind("c-c", True, lambda: self.application.exit())
        return bindings

    def _act(self, action: Callable[[], object]) -> None:
        """Any key answers a waiting question and clears the last notice."""
        self._confirming, self._manager.notice, previewed = False, "", self._manager.current
        try:
            action()
        except VaultError as error:
            self._manager.notice = str(error)
        if self._manager.current != previewed:
            self._scrolled = 0

    def _filter(self) -> None:
        self._manager.search(self._query.text)

    def _ask(self) -> None:
        self._confirming = bool(self._manager.chosen)

    def _scroll(self, lines: int) -> None:
        last = self._manager.current.body.count("\n") if self._manager.current else 0
        self._scrolled = max(0, min(self._scrolled + lines, last))

    def _back(self) -> None:
        if self._query.text or self.application.layout.has_focus(self._query):
            self._query.text = ""
            self.application.layout.focus(self._list)
        else:
            self.application.exit()

    def _title(self) -> StyleAndTextTuples:
        manager = self._manager
        facts = [
            f"{len(manager.shown)} of {len(manager.skills)}",
            f"project {printable(manager.project)}" if manager.project else "no project here",
            *([f"{len(manager.marked)} marked"] if manager.marked else []),
        ]
        return [("bold", "Skills  "), (_DIM, " · ".join(facts))]

    def _rows(self) -> StyleAndTextTuples:
        manager = self._manager
        if not manager.shown:
            none_yet = "No skills yet. Ask your agent to save one, or run `vault-memory skills create`."
            return [(_DIM, "Nothing matches." if manager.skills else none_yet)]
        ids = [one_line(skill.id, 60) for skill in manager.shown]
        width = max(map(len, ids))
        rows: StyleAndTextTuples = []
        for place, (name, skill) in enumerate(zip(ids, manager.shown, strict=True)):
            cursor, style = (">", "reverse") if place == manager.position else (" ", "")
            rows += [
                (style, f"{cursor} [{'x' if skill.path in manager.marked else ' '}] "),
                (f"{style} fg:ansicyan", f"{name:{width}}"),
                ("", f"  {one_line(skill.description, 200)}"),
                ("", "\n"),
            ]
        return rows[:-1]

    def _preview(self) -> StyleAndTextTuples:
        skill = self._manager.current
        if skill is None:
            return []
        about = f"{skill.path} · version {skill.version} · updated {day(skill.updated)}"
        body = printable(skill.body).expandtabs(4).split("\n")[self._scrolled :]
        return [
            (_DIM, f"{printable(about)}\n"),
            ("italic", f"{printable(skill.description)}\n\n"),
            *(("bold" if line.startswith("#") else "", f"{line}\n") for line in body),
        ]

    def _footer(self) -> StyleAndTextTuples:
        chosen, notice = self._manager.chosen, self._manager.notice
        if self._confirming:
            names = one_line(", ".join(skill.name for skill in chosen), 200)
            return [("bold fg:ansired", f"Delete {plural(len(chosen), 'skill')} ({names})? y/N")]
        keys = _SEARCH_KEYS if self.application.layout.has_focus(self._query) else _KEYS
        return [("fg:ansiyellow", f"{one_line(notice, 400)}\n" if notice else ""), (_DIM, keys)]
