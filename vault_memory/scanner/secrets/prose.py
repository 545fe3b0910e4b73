"""Passwords and passphrases stated in a sentence, in any word order."""

import re
from collections.abc import Iterator

from vault_memory.scanner.rule import VALUE, Hit, Rule, Text, Value, pattern, words
from vault_memory.scanner.secrets import languages
from vault_memory.scanner.secrets.passwords import (
    LIKELY,
    POSSIBLE,
    UNMISTAKABLE,
    is_passphrase,
    is_password,
    password_likeness,
)
from vault_memory.scanner.secrets.shapes import is_random

_NAME = "stated-password"
_REACH = 130  # how far from the word "password" its value may stand

_PASSWORD = rf"""
      (?: {"|".join(languages.PASSWORD_STEMS).replace(" ", "[ ]")} ) [a-zà-ѿ]{{0,8}}+ (?: -nya )?
    | \b (?: {"|".join(languages.PASSWORD_WORDS)} ) \b
"""
_WORD = rf"(?<![A-Za-z0-9]) (?: \*\* | [(\[:=,] ){{0,4}}+ {VALUE}"
_PARAGRAPH_END = r"(?<![:\s]) [ \t\r]{0,9} \n [ \t\r]{0,9} \n"
# "password policy", "password reset": the sentence is about something other than the password.
_OTHER_SUBJECT = r"""
    (?: ['’]s )?
    [ -] (?: reset (?! \sto\b ) | polic | hash | field | input | manager | form\b | page | prompt | length
           | rule | file | auth | strength | valid | column | screen | flow | store\b | check | expir
           | rotation | history | change\b | recovery | requirement | complexity | encod | grant | less
           | login | test | component | dialog | entry | item | error | hint | vault | env
           | location | owner )
"""
# "is managed by ...", "lives in ...": the clause says something else of the password, and goes on to a name.
_PREDICATE = rf"""
    (?: {languages.IS} | \b (?: lives | sits | comes | goes | kept | stored | wird | está ) \b )
    (?! [ ] (?: \w+[ ] )? (?: (?:re)?set | chang ) ) (?: [ ] [^\s,;(—–]+ ){{2,}} [ ]+ $
"""
_NEW_CLAUSE = r", | \b (?: and | but | which | that | when | if | because | id | user | name | version ) \b"
_NAMES_SOMETHING_ELSE = r"""
    (?: (?: , | \b and ) [ ] (?: the[ ] | its[ ] )? (?: user | host | server | database | item | entry )
      | \b (?: username | id | ssid | name | version )
    ) (?: [ ]is | : ) [ ] $
"""
_CLAUSE_END = r"""["'`”’»」]? [ ]? (?: [.,;)。，] (?!\d) | \r?\n | $ | (?: and | for | on ) \b )"""
_TYPING = r"""\b (?: typ | enter | past ) (?: e | ed | ing )? [ ] ["'`]? $"""
_UNLINKED = r"[.;,] | .{40} | \b (?: where | not | with | for | an? | in | and | no | (?!staging)\w+ing ) \b"
_BEFORE_A_NAME = words(languages.BEFORE_A_NAME)


def _stated(text: Text) -> Iterator[Hit]:
    """Judge each word once, by the nearest word for password on either side."""
    cues = [match.span() for match in pattern(_PASSWORD).finditer(text.lower) if _is_whole_word(text, match)]
    for index, (start, end) in enumerate(cues):
        previous = cues[index - 1][1] if index else 0
        following = cues[index + 1][1] if index + 1 < len(cues) else len(text.lower)
        for value in _words(text, end, min(end + _REACH, following)):
            if _is_stated_after(text, end, value):
                yield _NAME, value.start, value.end
        lead = text.lower[max(previous, start - 90) : start].rpartition("\n")[2]
        for value in _words(text, start - len(lead), start):
            if value.end <= start and _is_stated_before(text, start, value):
                yield _NAME, value.start, value.end


def _is_whole_word(text: Text, cue: re.Match[str]) -> bool:
    """Tell a word in a sentence from part of a name or a path."""
    if pattern(r"[_/(=}@\d] | [.-][a-z0-9]").match(text.lower, cue.end()) and cue[0].isascii():
        return False
    camel_case = pattern(r"[a-z][A-Z]").search(text.cased, cue.start(), cue.end())
    is_program = cue[0] == "passwd" and text.before(cue.start(), 1).isalpha()  # htpasswd, smbpasswd
    if pattern(languages.NOT_A_PASSWORD).match(text.lower, cue.start()):
        return False
    return not camel_case and not is_program and text.before(cue.start(), 1) not in ("1", "/", ".", "$")


def _words(text: Text, start: int, end: int) -> Iterator[Value]:
    """Yield the words and quotations that begin in a range of text, up to the end of the paragraph."""
    if paragraph_end := pattern(_PARAGRAPH_END).search(text.cased, start, end):
        end = paragraph_end.start()
    for match in pattern(_WORD).finditer(text.cased, start, end + 100):
        if match.start() >= end:
            return
        value = Value(match)
        if match[0].startswith("**"):
            value.text = value.text.removesuffix("**")
        if not _is_link_target(text, value):
            yield value


def _is_link_target(text: Text, value: Value) -> bool:
    """Recognise part of `[[note#heading|label]]`, or of the address in `[label](address)`."""
    line = text.before(value.start + 2, 200)
    if pattern(r"\]\( [^\s)]* $").search(line):
        return True
    return bool(
        pattern(r"\[\[ (?![ :]) [^\]\n]* $").search(line)
        and pattern(r"[^\n\[]{0,200} \]\]").match(text.lower, value.start)
    )


def _is_stated_after(text: Text, cue_end: int, value: Value) -> bool:
    likeness = password_likeness(value.text)
    if likeness == UNMISTAKABLE:
        return True
    is_candidate = likeness or _is_plain_password(text, value)
    if not is_candidate or pattern(_OTHER_SUBJECT).match(text.lower, cue_end):
        return False
    if _is_only_words(value.text) and _is_loosely_linked(text, cue_end, value):
        return False
    gap = text.lower[cue_end : value.start].rstrip("\"'`“‘«„「*( ") + " "
    gap = pattern(r": \s* (?: ```\w* \s* )? $").sub(": ", gap)  # a colon may point to the next line
    if "\n" in gap:  # a heading, with the value alone on the next line
        alone = gap.endswith("\n ") and text.ends_line(value.end)
        return alone and gap.count("\n") == 1 and likeness >= POSSIBLE and _is_unlike_a_name(value.text)
    if pattern(r"[.!?;]\s | 。").search(gap):  # a later sentence has to refer back
        return likeness == LIKELY and bool(pattern(r"\b (?: it | one | value ) \b [^.]{0,12} $").search(gap))
    sentence = text.lower[max(0, cue_end - 60) : value.end + 15]
    if pattern(languages.TO).search(gap) and pattern(languages.CHANGED).search(sentence):
        gap = pattern(languages.TO).sub("is ", gap)
    return _is_introduced(value, likeness, gap)


def _is_only_words(value: str) -> bool:
    return value.replace("-", "").replace(" ", "").isalpha() and not is_random(value)


def _is_loosely_linked(text: Text, cue_end: int, value: Value) -> bool:
    """Recognise a path through menus, or a cue with other meanings that no verb ties to the value."""
    gap = text.lower[cue_end : value.start]
    if pattern(r"""^ ["”»*`]+ [ ]? (?: → | -?> ) | ing [ ] to \W+ $""").search(gap):
        return True
    is_ambiguous = text.before(cue_end, 12).endswith(languages.AMBIGUOUS)
    return is_ambiguous and not pattern(rf"[\w ]{{0,30}} (?: {languages.IS} | : [ ] ) \W*").fullmatch(gap)


def _is_introduced(value: Value, likeness: int, gap: str) -> bool:
    """Weigh a value's shape against the words between it and "password" in the same sentence."""
    linked = bool(pattern(languages.LINK).search(gap))
    adjacent = not pattern(r"""[^\s"'`*]""").search(gap)
    if pattern(_NAMES_SOMETHING_ELSE).search(gap) or (not linked and pattern(_PREDICATE).search(gap)):
        return False
    if pattern(languages.IN_A_STORE).search(gap) and not pattern(rf"{languages.IS} \W* $").search(gap):
        return False
    if likeness == LIKELY:
        return linked or adjacent or (gap.split()[-1] not in _BEFORE_A_NAME and _is_unlike_a_name(value.text))
    if pattern(_NEW_CLAUSE).search(gap) and not (likeness and linked and _is_unlike_a_name(value.text)):
        return False
    if likeness == POSSIBLE:
        return (linked or adjacent) and not pattern(r"[a-z]+ (?: _[a-z]+\d? )+").fullmatch(value.text)
    return linked or (adjacent and value.quoted)


def _is_plain_password(text: Text, value: Value) -> bool:
    """Recognise digits, or words in quotation marks, that end their clause."""
    if not (value.quoted or value.text.isdigit()) or not pattern(_CLAUSE_END).match(text.lower, value.end):
        return False
    if text.cased[value.start - 1] == "`" and not is_passphrase(value.text):
        return False  # inline code more often holds a name
    if any(stem in value.text.lower() for stem in languages.PASSWORD_STEMS):
        return False  # a label or its translation
    return len(value.text) >= 6 and value.text.replace(" ", "").isalnum() and is_password(value.text)


def _is_unlike_a_name(value: str) -> bool:
    """Tell a password from the many names that have a digit or a hyphen in them."""
    if value.count("-") >= 3 and is_passphrase(value):
        return True
    if pattern(r"[A-Z][a-z]+ -? \d{1,3}").fullmatch(value):
        return False  # a product and its version
    return bool(pattern(r"\d\d$").search(value)) or (value.isalnum() and is_random(value))


def _is_stated_before(text: Text, cue_start: int, value: Value) -> bool:
    """Judge a value that comes first, as in "use X as the password"."""
    likeness = password_likeness(value.text)
    if likeness not in (POSSIBLE, LIKELY):
        return likeness == UNMISTAKABLE
    gap = text.lower[value.end : cue_start].lstrip("\"'`”»* ")
    if pattern(_TYPING).search(text.before(value.start, 12)):
        return bool(pattern(r"(?: at | in | into | for | as | when ) \b [^.;]{0,30} $").match(gap))
    about_it = not pattern(rf"\w+ {_OTHER_SUBJECT}").match(text.lower, cue_start)
    return about_it and bool(pattern(languages.LINK_BACK).match(gap)) and not pattern(_UNLINKED).search(gap)


# Words that announce a password less surely, so that the value has to look more like one.
_LOGIN = r"""
    (?<![\w.-])
    (?: (?P<naming> pass | creds | credentials? | secret | zugangsdaten | credenciales | identifiants )
      | (?P<entering> log (?:s|ged)? [ ]? in (?:to)? | sign (?:s|ed)? [ ] in | (?: unlock | decrypt ) s?
                    | sudo (?= [ ] (?: on | for | with ) \b )
                    | auth (?: enticates? )? | locked | protected | encrypted | wi-?fi )
      | (?P<account> user (?:name)? | admin | root | account )
    ) (?= [\s:,*] )
"""
_LOGIN_CUES = """
    pass cred secret zugangs identifiants log sign lock crypt auth protected wifi wi-fi
    user admin root account sudo
"""
# Only a line where a letter meets a digit or a symbol is worth a closer look.
_MIXED_WORD = r"[A-Za-z] [-_]? [\d!@\#$%^&*] [\w!@\#$%^&*] | \d [A-Za-z]"
_LEAD_INS = {
    "naming": r"""(?: / | \b (?: with | using | is | are | pass ) ) \s* ["'`]? $""",
    "entering": r"""(?: / | \b (?: with | using ) ) \s* ["'`]? $""",
    "account": r"""[ ]/[ ] ["'`]? $""",
}


def _logins(text: Text) -> Iterator[Hit]:
    judged = 0
    for match in pattern(_LOGIN).finditer(text.lower):
        kind = match.lastgroup or ""
        if kind == "account" and match.end() < judged:
            continue  # the weakest cue adds nothing to words that were just judged
        judged = match.end() + len(text.lower[match.end() : match.end() + 80].partition("\n")[0])
        if pattern(_MIXED_WORD).search(text.cased, match.end(), judged + 20):
            for value in _words(text, match.end(), judged):
                if _is_login_password(text, value, kind):
                    yield _NAME, value.start, value.end


def _is_login_password(text: Text, value: Value, kind: str) -> bool:
    """Judge a word that follows "log in" or the like, narrowing `name:password` to the password."""
    pair = pattern(r"/? [\w.@-]{1,40} [:/,] (?= [^/]{6,}$ )").match(value.text)
    if pair:
        value.start, value.text = value.start + pair.end(), value.text[pair.end() :]
    likeness = password_likeness(value.text)
    if likeness != LIKELY:
        return likeness == UNMISTAKABLE
    lead_in = pattern(_LEAD_INS[kind]).search(text.before(value.start, 12)) or (pair and kind != "account")
    return bool(lead_in) and value.text.isalnum() and _is_unlike_a_name(value.text)


RULES = (
    Rule(_stated, languages.PASSWORD_STEMS + languages.PASSWORD_WORDS),
    Rule(_logins, _LOGIN_CUES.split()),
)
