"""Credentials in URLs, connection strings, headers and cookies."""

import binascii
from collections.abc import Iterator

from vault_memory.scanner.rule import Hit, Rule, Text, matching, pattern
from vault_memory.scanner.secrets.passwords import is_likely_password, is_password, resembles_password
from vault_memory.scanner.secrets.shapes import is_placeholder, is_token

# People paste passwords unescaped, so one may hold "@" or "#". A port and a path are not one.
_USERINFO = r"""
    :// (?P<user> [^\s:/?\#"'`]{0,100}+ ) : (?! \d{1,5} [/?\#,] )
    (?P<password> [^\s"'`/]{1,300} ) @ (?= [\w\[$<{/] )
"""
# Sentry's DSN has this form too, but is made to be published.
_TOKEN_AS_USER = r":// ( [\w-]{20,300}+ ) (?: :(?:x-oauth-basic)? )? @ (?! [\w.-]{0,60} sentry )"
# Oracle's user/password@host, and user:password@host with no scheme.
_BARE_USERINFO = r"""
    (?<![\w/.:-]) (?! mailto: ) [\w.-]{1,40}+ [:/] ( [^\s:/@"'`]{6,100}+ ) @
    (?! sha\d | v?\d+\b | (?: main | master | latest ) (?! [\w:/-] ) ) [\w/]   # not a package's version
"""
_GO_DSN = r": ( [^\s:@]{4,100}+ ) @ (?: tcp | unix ) \("
_QUERY = r"""
    [?&;] (?: sig | (?: x-amz- | x-goog- )? signature | code | key | auth | jwt | appid | hmac | sas ) =
    ( [\w%+/=.~-]{16,}+ )
"""
_QUERY_CUES = ("sig=", "signature=", "code=", "key=", "auth=", "jwt=", "id=", "hmac=", "sas=")
_SECRET_PATH = r"""
    (?: hooks\.slack\.com/[a-z]{1,12} | webhook\.office\.com/\w{1,12} | hooks\.zapier\.com/hooks/catch
      | hc-ping\.com | \.make\.com | /with/key | infura\.io/v3 | \.alchemy\.com/v2 | \.quiknode\.pro
      | / (?: web | build_ | deploy-? )? hooks?
    ) / ( [\w/@-]{12,}+ )
"""
_AUTHORIZATION = r"""
    (?: authorization [\\"'`\]]{0,3} \s{0,3} (?: [:=,] | => ) \s{0,3} [\\"'`]{0,2}
        (?! basic[ ] ) (?: [a-z][\w-]{1,15} [ ]{1,3} )?
      | \b bearer [ ]{1,3}
    ) (?! aws4- ) ( [\w+/=.~|:%-]{7,} [\w=] )
"""
_BASIC = r"\b basic [ ] ( [a-z0-9+/]{8,}+ ={0,2} )"
_SESSION_COOKIE = r"""
    (?: sess (?:ion)? (?: [_-]?id )? | \bsid | _sid | \.cookies | (?: auth | remember ) \w{0,12} | jwt )
    = ( [\w%+/=.:|~-]{15,} [\w=] )
"""
# Without one of these before it, `session=` names a conversation or a log, and grants no access.
_COOKIE_LEAD = r"cookie | -b[ ] | (?: j | php )$ | connect\.$"


def _url_passwords(text: Text) -> Iterator[Hit]:
    for match in pattern(_USERINFO).finditer(text.cased):
        if match["password"] not in (match["user"], "x-oauth-basic") and is_password(match["password"]):
            yield "url-password", *match.span("password")


def _is_secret_path(path: str) -> bool:
    return not is_placeholder(path) and any(len(part) >= 16 and is_token(part) for part in path.split("/"))


def _is_basic_login(encoded: str) -> bool:
    try:
        login = binascii.a2b_base64(encoded + "==").decode()
    except ValueError:
        return False
    user, colon, password = login.partition(":")
    return bool(colon) and login.isprintable() and is_password(password or user)


def _is_header_credential(value: str) -> bool:
    return is_token(value) or is_likely_password(value)


def _cookies(text: Text) -> Iterator[Hit]:
    for match in pattern(_SESSION_COOKIE).finditer(text.lower):
        in_cookie = pattern(_COOKIE_LEAD).search(text.before(match.start(), 200))
        if in_cookie and is_token(text.cased[match.start(1) : match.end(1)]):
            yield "cookie", *match.span(1)


RULES = (
    Rule(_url_passwords, ["@"]),
    matching("url-password", _TOKEN_AS_USER, is_token, ["@"]),
    matching("url-password", _BARE_USERINFO, is_likely_password, ["@"]),
    matching("url-password", _GO_DSN, resembles_password, ["@tcp(", "@unix("]),
    matching("secret-url", _QUERY, is_token, _QUERY_CUES),
    matching("secret-url", _SECRET_PATH, _is_secret_path, ["https://"]),
    matching("authorization-header", _BASIC, _is_basic_login, ["basic "]),
    matching("authorization-header", _AUTHORIZATION, _is_header_credential, ["authorization", "bearer "]),
    Rule(_cookies, ["cookie", "sessionid=", "sessid=", "sid=", "session="]),
)
