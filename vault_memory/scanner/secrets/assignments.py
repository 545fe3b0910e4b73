"""A value given to a name that means a credential: in env files, YAML, JSON, XML, code, flags and tables."""

from collections.abc import Iterator

from vault_memory.scanner.rule import (
    Hit,
    Rule,
    Text,
    Value,
    following,
    matching,
    pattern,
    trimmed,
    value_at,
    words,
)
from vault_memory.scanner.secrets.labels import is_harmless_kind
from vault_memory.scanner.secrets.languages import PASSWORD_STEMS
from vault_memory.scanner.secrets.passwords import (
    LIKELY,
    UNMISTAKABLE,
    is_passphrase,
    is_password,
    password_likeness,
    resembles_password,
)
from vault_memory.scanner.secrets.shapes import UUID, is_token, split_words

OTHER, KEY, SECRET, PASSWORD = range(4)

_STEMS = ("pass", "pw", "psw", "secret", "token", "key", "auth", "cred", "psk", "_pat", "pepper", "hmac")
_NAME_END = rf"(?: {'|'.join(_STEMS)} ) [\w-]{{0,24}}+"
_OPERATOR = r"""
    (?P<operator>
        [\\"'`\]*]{0,3} [ \t]{0,20}+
        (?: : [ ]? (?: &?str | string | secretstr ) [ ]? )?                 # a type
        (?: => | := | \?= | [=:：] ) (?![=:]) (?: \*\* (?=[ ]) )? [ \t]{0,20}+
        (?: [bru] (?=["']) | [|>]-? \r?\n [ ]{1,20}+ )?                     # b"...", a YAML block
      | ["']? > (?: <!\[cdata\[ )?                                          # <password>...
      | ["']? ,? \s{1,30}+ ["']? value ["']? [ ]? [:=] [ ]?                 # name: PASSWORD, value: ...
      | (?: ["'] , [ ]? | \( ) (?= ["'] )                                   # setPassword("...")
      | [ \t]{1,20}+                                                        # --password ...
    )
"""
_PASSWORD_WORDS = words("pass pwd pw psw pswd psk passcode")
_PASSWORD_ENDINGS = tuple(words("password passwd passphrase storepass keypass dbpass sshpass rootpw bindpw"))
_SECRET_WORDS = words("auth credential credentials creds pat pepper hmac")
_SECRET_ENDINGS = ("secret", "token", "apikey", "secretkey", "accesskey", "privatekey", "authkey")
_SECRET_KEYS = words(
    "api secret private access signing encryption master auth app license licence account shared preshared "
    "client admin service subscription hmac aes jwt session write deploy consumer"
)
# Words that can follow the credential in a name without changing what it holds.
_SUFFIXES = words("base value data hex b string plain raw prod production staging dev test live old new v")
_VARIABLE = r"[a-z]+ (?: _[a-z]+\d? )+ | (?: new | old )? pass (?:word)? \d"
# What follows these is the name under which a secret is kept.
_NAMES_AN_ENTRY = r"""
    (?: arn: \S*+ (?<=:) | \b 1password: [ ]* | \b (?: get | read | fetch | load | require ) \w++ \( ) $
"""
# These are not credentials: nginx's proxy_pass and the like, and a cipher suite that is switched off.
_NOT_A_CREDENTIAL = r"(?: \b (?: proxy | \w*cgi | uwsgi | grpc ) _pass [ ]+ | !psk: ) $"
# Where the next setting begins, in a query string, a connection string or markup.
_NEXT_SETTING = r"[&;,] [ ]? [A-Za-z_][\w -]{1,30} = | </ | \]\]> | \\n | ;$"
_TABLE = r"(?m) ^ (?: [^\n|]*+ \| [^\n]*+ \n? )+"
_CELL = r"[^|]+"
# In .netrc and .pgpass, a field's position says that it is the password.
_NETRC = r"""
    \b login \s{1,20}+ (?! (?: with | without | by | via | using | and | or ) \s ) \S{1,100}+
    \s{1,20}+ password [ \t]{1,20}+ (?= \S{1,200}+ [ \t]{0,9} (?: \r?\n | $ ) )
"""
_PGPASS = r"""
    : (?: \d{4,5} | \* ) : (?: [a-z_][\w-]{0,62}+ | \* ) : [a-z_][\w.@-]{0,62}+ :
    ( [^\s`"']{3,200} [^\s`"'.,)] )
"""


def _kind_of(name: str) -> int:
    """Return the kind of value that a variable, field or flag of this name holds."""
    parts = split_words(name)
    while len(parts) > 1 and parts[-1] in _SUFFIXES:
        parts.pop()
    if not parts:
        return OTHER
    *qualifiers, head = parts
    if head in _PASSWORD_WORDS or head.endswith(_PASSWORD_ENDINGS):
        return PASSWORD
    if head != "secret" and is_harmless_kind(qualifiers, head, name.lower()):
        return OTHER
    if head in _SECRET_WORDS or head.endswith(_SECRET_ENDINGS):
        return SECRET
    if head == "key":
        return KEY if _SECRET_KEYS.isdisjoint(qualifiers[-1:]) else SECRET
    return OTHER


def _assignments(text: Text) -> Iterator[Hit]:
    for match in pattern(_NAME_END + _OPERATOR).finditer(text.lower):
        name = _name_before(text, match.start("operator"))
        operator = match["operator"].strip()
        # With only a space after it, a word is prose unless it is written as a flag or a variable.
        if not operator and not name.startswith("-") and "_" not in name:
            continue
        if pattern(_NOT_A_CREDENTIAL).search(text.before(match.end("operator"), 30)):
            continue
        if pattern(_NAMES_AN_ENTRY).search(text.before(match.end("operator"), 120)):
            continue
        kind = _kind_of(name)
        if kind == OTHER or not (value := value_at(text, match.end())):
            continue
        if not value.quoted:
            value.text = trimmed(pattern(_NEXT_SETTING).split(value.text)[0])
        if _holds_secret(text, name, operator, kind, value):
            yield "password-assignment" if kind == PASSWORD else "secret-assignment", value.start, value.end


def _name_before(text: Text, end: int) -> str:
    lead = text.cased[max(0, end - 60) : end]
    return str(pattern(r"(?a) [^\w.-]").split(lead)[-1])


def _holds_secret(text: Text, name: str, operator: str, kind: int, value: Value) -> bool:
    if kind == PASSWORD:
        return _holds_password(text, name, operator, value)
    lead = text.before(value.start, 70).rpartition(name.lower())[0]
    qualifiers = pattern(r"[ ] | \n").split(lead.rstrip(" "))[-2:]
    if name.isalpha() and is_harmless_kind(qualifiers, name.lower(), lead):
        return False  # "Cache key: ...", "public key = ..."
    if kind == KEY:
        is_long_token = len(value.text) >= 20 and is_token(value.text)
        return is_long_token and (name.isupper() or not _is_lookup_key(value.text))
    if is_token(value.text):
        return name.lower() != "auth" or not pattern(r"[0-9a-f]{40}$").search(value.text)  # an image's tag
    chosen_by_a_person = "secret" in name.lower() or name.isupper()
    if "SECRET" in name and operator == "=" and value.text.isalnum():
        return resembles_password(value.text)
    if chosen_by_a_person and "=" in operator and is_passphrase(value.text):
        return True
    return password_likeness(value.text) >= (LIKELY if chosen_by_a_person or value.quoted else UNMISTAKABLE)


def _is_lookup_key(value: str) -> bool:
    """Recognise a key into a cache or a map: a UUID, or something like `build-linux-3f9a...`."""
    return bool(pattern(rf"(?: ^ | [-_:/.] ) [a-z]{{4,}} [-_:/.] | {UUID}").search(value))


def _holds_password(text: Text, name: str, operator: str, value: Value) -> bool:
    in_a_list = "," in operator and name[-1].isdigit()  # ("password1", "password2")
    if (in_a_list or not value.quoted) and pattern(_VARIABLE).fullmatch(value.text):
        return False
    if name in ("PASS", "Pass", "PWD") and value.text.lower().startswith("test"):
        return False  # a test runner's verdict
    if resembles_password(value.text):
        return True
    is_label = any(stem in value.text.lower() for stem in PASSWORD_STEMS)  # "password": "Passwort"
    if is_label or len(value.text) < 6 or not is_password(value.text):
        return False
    return _is_literal(text, name, operator, value)


def _is_literal(text: Text, name: str, operator: str, value: Value) -> bool:
    """Tell whether the syntax leaves no doubt that a plain word is the password itself."""
    if name.endswith(("pass", "Pass")) or name in ("PASS", "PWD", "pwd"):
        return False
    if value.quoted:
        return operator.endswith(("=", ":", ">"))
    if operator == "=":
        return name.isupper() or name.startswith("-")
    # In YAML, on the line below a user's name.
    lead = text.before(value.start, 80)
    below_user = pattern(r"user (?:name)? : [ ] \S+ \r?\n [ -]* \w+ : [ ] $").search(lead)
    return bool(below_user) and text.ends_line(value.end)


def _tables(text: Text) -> Iterator[Hit]:
    for table in pattern(_TABLE).finditer(text.cased):
        rows = (_cells(text, *row.span()) for row in pattern(r".+").finditer(text.cased, *table.span()))
        headings: dict[int, int] = {}
        for number, row in enumerate(rows):
            beside = OTHER
            for column, (start, cell) in enumerate(row):
                if _is_secret_cell(max(beside, headings.get(column, OTHER)), cell):
                    yield "table-credential", start, start + len(cell)
                beside = _kind_of(cell) if len(cell) <= 40 else OTHER
                if number == 0:
                    headings[column] = beside


def _cells(text: Text, start: int, end: int) -> list[tuple[int, str]]:
    """Return each cell's offset and content, without padding, emphasis or backticks."""
    cells = []
    for cell in pattern(_CELL).finditer(text.cased, start, end):
        content = cell[0].strip().strip("`").removeprefix("**").removesuffix("**")
        cells.append((cell.start() + cell[0].find(content), content))
    return cells


def _is_secret_cell(kind: int, cell: str) -> bool:
    if kind == OTHER or len(cell) > 400:
        return False
    if kind == PASSWORD:
        return resembles_password(cell)
    return is_token(cell) or (kind != KEY and password_likeness(cell) > LIKELY)


RULES = (
    Rule(_assignments, _STEMS),
    Rule(_tables, ["| ", "|-"]),
    following("password-file", _NETRC, is_password, ["machine "]),
    matching("password-file", _PGPASS, is_password, [":5432:", ":6432:", ":5433:", ":*:", "pgpass"]),
)
