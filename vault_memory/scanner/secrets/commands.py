"""Passwords given to programs: short flags, positional arguments, pipes, SQL and library calls."""

from collections.abc import Iterator

from vault_memory.scanner.rule import Hit, Rule, Text, Value, following, matching, pattern, value_at
from vault_memory.scanner.secrets.passwords import is_likely_password, is_password, resembles_password

_NAME = "command-password"
# A short flag, with the programs for which it introduces a password. Case matters: -P is often a port.
_FLAGS = {
    r"-p (?=\S)": r"mysql\w* | mariadb[\w-]* | 7z[az]? | (?:un)?rar | sshpass",
    r"-p [ ]+": r"sshpass | login | mongo\w* | cqlsh | nxc | amqp[\w-]*",
    r"-P [ ]*": r"sqlcmd | bcp | [io]sql | (?:un)?zip | mosquitto_\w+ | ipmitool | ssh-keygen",
    r"-a [ ]+": r"(?: redis | valkey | keydb ) -cli",
    r"-w [ ]+": r"ldap\w+ | add-(?:generic|internet)-password",
    r"-N [ ]+": r"ssh-keygen",
    r"-k [ ]+": r"openssl [ ] (?: enc | aes[\w-]* )",
    r"-[AX] [ ]+": r"snmp\w+",
}
_ANY_FLAG = r"[ ] (?= -[pPawNkAX] )"
_ARGUMENTS = r"(?: [^\n|;&] | \\\n )* $"

_USER_AND_PASSWORD = r"""
    \b (?: curl | https? | xh | smb\w{1,9} | rpcclient | skopeo | podman | etcdctl | lftp )
    (?= [ ] ) (?: [^\n|] | \\\n ){0,300}?
    [ ] (?: -u | -a | --user | --proxy-user | --auth | --creds ) [ =]{0,3} ["']?
    [\w.@\\/${}-]{0,80}+ [:%,] (?! // ) ( [^\s"'`]{3,200} [^\s"'`.,)] )
"""
_KEY_AS_USER = r"""[ ] (?: -u | --user ) [ ] ["']? ( [\w-]{16,200}+ ) :"""
_POSITIONAL = r"""
      \b (?: htpasswd [ ]+ -\w{0,4}b\w{0,4} (?: [ ]+ \S{1,100}+ ){2}
           | rabbitmqctl [ ]+ (?: add_user | change_password ) [ ]+ \S{1,100}+
           | wpa_passphrase [ ]+ \S{1,100}+
           | (?: mc | mcli ) [ ] alias [ ] set (?: [ ]+ \S{1,100}+ ){3}
           | net [ ] user [ ]+ \S{1,100}+
           | convertto-securestring (?: [ ]+ -string )?
           | requirepass | masterauth
         ) [ ]+
    | -pass (?: in | out | word )? [ ]+ pass:
"""
_POSITIONAL_CUES = ("pass", "rabbitmqctl", "alias set", "net user", "securestring", "masterauth")
_PIPED = r"""
    \b (?: echo | printf ) [ ]{1,4} (?: -n[ ] | ["']%s["'][ ] )?
    ["']? (?: [\w-]{1,32} : )? ( [^\s"'|]{4,200}+ ) ["']? [ ]{0,4} \| [^\n|]{0,120}?
    (?: -stdin | sudo [ ] -s | --with-token | passwd | kinit | cryptsetup | passphrase-fd )
"""
_SQL = r"""
    \b (?: identified [ ] (?: with [ ] \w{1,40} [ ] )? by
         | (?: with | encrypted | login | (?: user | role ) [ ] \S{1,60}+ ) [ ] password
       ) [ ]+ (?= ["'] )
"""
# login("user", "password"), auth=("user", "password") and similar calls.
_LOGIN_CALL = r"""
    (?: login | auth | authenticate | credentials? | getconnection ) [ ]? =? [ ]? [(\[]
    (?: [ ]? ["'] [^"'\n]{1,200}+ ["'] , | [ ]? [\w.]{1,40}+ , ){1,3} [ ]? (?= ["'] )
"""


def _short_flags(text: Text) -> Iterator[Hit]:
    for place in pattern(_ANY_FLAG).finditer(text.cased):
        command = text.before(place.end(), 200)
        for flag, programs in _FLAGS.items():
            match = pattern(flag).match(text.cased, place.end())
            value = value_at(text, match.end()) if match else None
            if value and _is_flag_password(command, programs, value, text.cased[place.end() : value.start]):
                yield _NAME, value.start, value.end


def _is_flag_password(command: str, programs: str, value: Value, flag: str) -> bool:
    if not pattern(rf"\b (?: {programs} ) [ ] {_ARGUMENTS}").search(command):
        # For any other program, `-u NAME -p VALUE` is enough evidence.
        return flag[1] in "pP" and " -u" in command[-60:] and is_likely_password(value.text)
    if value.quoted or " " not in flag or command.endswith(("sshpass ", "-cli ")):
        return is_password(value.text) and not (value.text.isdigit() and len(value.text) < 6)
    return resembles_password(value.text)


RULES = (
    Rule(_short_flags, [" -p", " -a", " -w", " -n", " -k", " -x"]),
    matching(_NAME, _USER_AND_PASSWORD, is_password, [" -u", " -a", "-user", "--auth", "--creds"]),
    matching(_NAME, _KEY_AS_USER, resembles_password, [" -u ", "--user "]),
    following(_NAME, _POSITIONAL, resembles_password, _POSITIONAL_CUES),
    matching(_NAME, _PIPED, is_password, ["echo ", "printf "]),
    following(_NAME, _SQL, is_password, ["identified ", "password '", 'password "']),
    following(_NAME, _LOGIN_CALL, resembles_password, [",'", ", '", ',"', ', "']),
)
