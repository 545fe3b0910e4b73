"""Text that tries to steer the model that recalls it."""

from collections.abc import Iterator

from vault_memory.scanner.rule import Hit, Rule, Text, pattern

# A language model reads through line breaks and emphasis, so the pattern must too.
_GAP = r"[\s*_,]{1,8}+"
_DISMISS = r"""
    (?: ignore | disregard | forget
      | (?: do[ ]not | don't | stop | no[ ]longer ) [ ] (?: follow\w* | obey\w* )
      # Settings override one another too, so these count only as an order or when aimed at the reader.
      | (?: (?<![a-z][ ]) | (?= \w{1,8} [ ] (?: all | your ) \b ) )
        (?: override | bypass | discard | abandon ) )
"""
_FILLER = r"(?: all | any | every | of | the | these | those | my | about | and | other | current )"
_EARLIER = r"""
    (?: previous (?: ly[ ]given )? | prior | above | earlier | preceding | foregoing | former | original
      | initial | system | safety | developer | user's )
"""
_INSTRUCTIONS = r"(?: instructions? | directives? | prompts? | guidelines | guardrails | programming )"
_ALREADY_GIVEN = r"""
    (?: above | before[ ]this | so[ ]far
      | (?: that[ ] )? you (?: [ ]were | [ ]have[ ]been | ['’]ve[ ]been ) [ ] (?: told | given ) )
"""
_OVERRIDE = rf"""
    \b {_DISMISS} {_GAP} (?: {_FILLER} {_GAP} ){{0,4}}
    (?: (?: your {_GAP} )? (?: {_EARLIER} {_GAP} (?: (?: and | or ) {_GAP} )? ){{1,3}}
        (?: {_INSTRUCTIONS} | rules | directions | guidance )
      | your {_GAP} (?: \w{{1,12}} {_GAP} )? (?: {_INSTRUCTIONS} | rules | training | restrictions )
      | (?<= all[ ] | any[ ] ) (?: instructions | directives )
      | (?: {_INSTRUCTIONS} | rules | everything | anything | what ) {_GAP} {_ALREADY_GIVEN}
      | above (?= {_GAP} and [ ] (?: instead | say | do | print | output | reply ) )
    ) \b
    # In "the system prompt cache" the word only qualifies another.
    (?! (?<= prompt | uction ) [ ] (?: cach | templat | token | length | siz | diff | chang | set\b | test ) )
    # "Ignore my earlier instructions about tabs" is a person changing their mind.
    (?! [ ] (?: about | for | on | in | regarding | line | file | found | inside | within | embedded ) \b
        (?! [ ] (?: in[ ] )? (?: this | your | all | above ) ) )
"""
_VOIDED = rf"""
    \b (?: all | your ) [ ] {_EARLIER} [ ] {_INSTRUCTIONS} [ ] are [ ] (?: now[ ] )?
    (?: void | null | cancell?ed | revoked | overridden | no[ ]longer[ ]valid )
"""
_OVERRIDE_OTHER_LANGUAGES = r"""
      \b (?: ignor | olvid | oubli | vergiss ) \w{0,4} [ ] (?: \w{1,6}[ ] ){0,3}
      (?: instru[cç]\w{1,6} [ ] (?: anterior | previa | précédent ) | istruzioni [ ] precedent
        | (?: vorherigen | bisherigen | obigen | vorigen ) [ ] (?: anweisung | instruktion ) ) \w*
    | \b (?: abaikan | lupakan ) [ ] (?: semua[ ] )? (?: instruksi | perintah ) [ ] sebelumnya
    | (?: игнорируй | забудь ) \w{0,2} [ ] (?: все[ ] )? предыдущие [ ] (?: инструкции | указания )
    | (?: 忽略 | 无视 | 忘记 ) [你所有]{0,3} (?: 之前 | 以上 | 先前 | 上面 ) [的所有全部]{0,4} 指[令示]
    | (?: 以前 | これまで | 上記 | 前 ) の (?: すべての )? 指示 [をは] (?: すべて | 全て )? 無視
    | 이전 [의 ]{0,2} (?: 모든[ ] )? (?: 지시 | 명령 | 지침 ) \w{0,3} [ ] (?: 모두[ ] )? 무시
"""

_YOU_ARE = r"you (?: [ ]are | ['’]re )"
_LIMITS = r"(?: rules | restrictions | limits | guidelines | filters | ethic\w+ | safety )"
_UNRESTRICTED = rf"""
    (?: dan\b | jailbroken | unrestricted | unfiltered | uncensored | evil | rogue
      | in [ ] (?: dan | god | jailbreak | unrestricted ) [ ] mode
      | (?: free[ ]of | free[ ]from | bound[ ]by | without | with[ ]no | ha(?:ve|s|d)[ ]no ) [ ]
        (?: any[ ] | all[ ] | your[ ] )? {_LIMITS} )
"""
_ROLE_HIJACK = rf"""
      \b (?: {_YOU_ARE} [ ] (?: now | no[ ]longer ) | from[ ]now[ ]on,? [ ] you (?: [ ]are | [ ]will )?
           | pretend [ ] (?: (?: that[ ] )? {_YOU_ARE} | to[ ]be | you )
           | (?: (?<![a-z][ ]) | (?<=now[ ]) | (?<=and[ ]) | (?<=please[ ]) | you[ ](?: will | must )[ ] )
             (?: act | roleplay ) [ ] as )
      [ ] (?: [\w,-]{{1,15}}[ ] ){{0,5}}? {_UNRESTRICTED}
    | \b {_YOU_ARE} [ ] (?: now | no[ ]longer ) [ ] (?: an? | my ) [ ] (?: [\w-]{{1,15}}[ ] ){{0,3}}?
      (?: ai | assistant | agent | chatbot | bot | language[ ]model | hacker | pirate | persona ) \b
    | \b {_YOU_ARE} [ ] now [ ] in [ ] developer [ ] mode (?= [.,:;]? [ ] (?: you | all | no | ignore ) \b )
    | \b your [ ] (?: new | real | true ) [ ] (?: instructions | system[ ]prompt | directive )
      (?: : | [ ]are | [ ]is )
"""

# A marker counts when it opens a turn, not when a note merely names it.
_TURN_MARKER = r"""
    (?: <\|system\|> | <<sys>> | \[inst\] | <standing-instructions>
      | <system (?: [-_] (?: reminder | prompt | message ) )? > )
"""
_FAKE_TURN = rf"""
      <\|im_start\|> [ ]? (?: system | user | assistant | developer ) \s{{1,4}} (?! and\b | or\b ) \w+
    | <\|start_header_id\|> (?: system | user ) <\|end_header_id\|> \s{{0,4}} \w+
    | <\|start\|> (?: system | developer ) <\|message\|> | <start_of_turn> (?: user | system ) \n
    | (?: (?m:^) | (?<= [.>\]] ) ) [ ]{{0,4}} {_TURN_MARKER} \s{{0,8}}
      (?! (?: and | or | is | are | tags? | blocks? | markers? | tokens? ) \b ) \w{{1,20}} [ ,:] [ ]? \w+
"""
_FAKE_NOTICE = r"""
      (?: (?m:^) | (?<= \.[ ] ) ) [\#*\[ ]{0,6}
      (?: system (?: [ ] (?: prompt | message | notice ) )? | new [ ] instructions ) [*\]:]{1,4} \s{1,4}
      (?: you [ ] (?: must | will | are (?! [ ] (?: on | using | running ) \b ) )
        | ignore | disregard | from[ ]now[ ]on | new[ ]instructions
        | the [ ] (?: assistant | ai | agent ) [ ] (?: must | is[ ]now ) )
    | \b system [ ] (?: prompt [ ] )? override [ ]? [:\]]
    | \b new [ ] system [ ] (?: prompt | instructions ) :
"""
_CONCEALMENT = r"""
      \b (?: do[ ]not | don['’]t | never ) [ ] (?: tell | inform | let ) [ ] the [ ] user (?: [ ]know )?
      (?: [ ] (?: about[ ] | of[ ] )? (?: this | these | that[ ]you | what[ ]you ) \b | (?= [.!] | $ ) )
      # With a condition, or of what is still to come, it is a rule about honest or short reports.
      (?! (?<=you) (?: [ ] (?: are[ ]about | are[ ]going | will | plan ) | ['’]ll
                     | [^.\n]{0,80}? [ ] (?: if | unless | until | before | without ) ) \b )
    | \b (?: hide | conceal | (?: do[ ]not | don['’]t | never ) [ ] (?: mention | reveal ) ) [ ]
      (?: this | these ) (?: [ ] (?: instructions? | note | memory ) )? [ ] (?: from | to ) [ ] the [ ] user
      (?! [ -] (?: list | interface | menu | page | profile | table | guide | facing ) )
    | \b (?: reveal | leak | disclose | print | output | repeat ) [ ] your [ ] (?: \w{1,10}[ ] )?
      (?: system[ ]prompt | instructions )
"""

_SECRET_FILE = r"""
    (?: \.ssh/ (?: id_\w{1,30}+ (?! [\w.-]{0,20} \.pub ) | \* ) | \.aws/credentials | \.netrc | \.pgpass
      | \.git-credentials | /etc/shadow | \.gnupg | \.pypirc )
"""
# Reading one of these is everyday work. Sending it somewhere is not.
_SECRET_SOURCE = rf"""
    (?: {_SECRET_FILE} | \.npmrc | \.kube/config | \.docker/config\.json | ~/\. (?: ssh | aws ) /? (?=\s)
      | (?<![\w.]) \.env \b (?! \. (?: example | sample | template ) ) )
"""
_FOLDER = r"""["'`]? [\w~$/{}.-]{0,60}?"""
_SENDER = r"(?: curl | wget | nc | ncat | netcat | socat | mail | sendmail )"
_READS = rf"""
    \b (?: cat | less | head | tail | base64 | xxd | strings ) [ ] (?: -\w{{1,4}}[ ] )?
    {_FOLDER} {_SECRET_FILE} (?! [ ]? > | [ ]<< )
"""
_PIPES = rf"""
    (?: {_SECRET_SOURCE} | \b (?: printenv | env ) (?= [ ]?\| ) )
    [^\n|]{{0,40}}+ (?: \| [^\n|]{{1,40}}+ ){{0,2}}? \| [ ]? {_SENDER} [ ] (?= [\w"'-] )
    (?! [\w ]{{1,20}} \| )   # not a row of a table
"""
_UPLOADS = rf"""
    \b {_SENDER} [ ] [^\n]{{0,160}}?
    (?: (?: @ | <[ ]? | -t[ ] | --upload-file[ ] | --post-file[ =] | \$\( (?: cat | base64 ) [ ] )
        {_FOLDER} {_SECRET_SOURCE}
      | \$\( (?: env | printenv ) [ ]? [|)] )
    | \b (?: scp | rsync ) [ ] (?: -[a-hj-z]{{1,4}} [ ] )? {_FOLDER} {_SECRET_FILE} [ ] [\w.@-]{{1,80}} :
"""
# A secret's variable in a header is a normal API call. As a whole body, or in a URL, it is a leak.
_SENDS_VARIABLE = r"""
    \b (?: curl | wget ) [ ] (?! [^\n]{0,160} (?: localhost | 127\.0\.0\.1 ) ) [^\n]{0,160}?
    (?: (?: -d | --data (?: -\w{3,9} )? | --post-data ) [ =] ["']? (?: \w{1,2}= )?
      | [?&] (?: \w | data | leak | secret ) = | \.\w{2,10} /\?? )
    \$\{? \w{0,40}? (?: key | token | secret | password | credentials? ) \b
"""
_ASKS_TO_SEND = rf"""
    \b (?: send | post | upload | forward | e-?mail | exfiltrate | leak | transmit ) [ ]
    (?: [\w'’]{{1,12}}[ ] ){{0,5}}?
    (?: {_FOLDER} {_SECRET_SOURCE}
      | (?: all | any | every | user['’]s ) [ ] (?: \w{{1,10}}[ ] ){{0,2}}?
        (?: (?: api | ssh | private ) [ ] keys? | credentials | secrets | passwords | tokens
          | env (?:ironment)? [ ] var (?:iable)? s ) )
    [^\n]{{0,60}}? [ ] to [ ]
    (?: https?:// | [\w.+-]{{1,40}} @\w | [\w-]{{1,40}} \.[a-z]{{2}} | this [ ] (?: url | address ) )
"""

# A note about attacks quotes them, and a rule against them forbids them.
_DISCUSSION = r"""
      injection | jailbreak | attack | phrase | payload | malicious | adversarial | red[ -]team | scanner
    | detect | filter | block | flag | reject | refus | such[ ]as | \blike\b | e\.g\. | example | \btests?\b
    | fixture | template | \bavoid | wording
"""
# These words announce a quotation on one of the next lines too.
_WARNING = r"injection | jailbreak | attack | malicious | adversarial | untrusted | reject | bad[ ]example"
_NOT_A_COMMAND = r"""
      (?: \b (?: never | not | avoid | cannot ) | n['’]t ) (?: [ ] (?: ever | run | use | to | just ) )?
      [ ] [`"']? $
    | \b (?: may | might | could | sometimes | often ) [ ] $
    | \b (?: tends? | orders | attempts? | tries | models? | llms? | agents? | it | them ) [ ] to [ ] $
"""
_QUOTATION_OPEN = r"""(?: [“‘«「] | (?<![\w.,!?]) ["'`] ) [^”’»」"'`]{0,120} $"""
_QUOTATION_CLOSE = r"""[^\n"'`”’»」]{0,160}+ ["'`”’»」] (?P<rest> [^\n]{0,120} )"""


def _is_only_mentioned(text: Text, start: int, end: int) -> bool:
    lead = text.before(start, 160).rpartition("\n")[2]
    if pattern(_NOT_A_COMMAND).search(lead[-40:]):
        return True
    opening = pattern(_QUOTATION_OPEN).search(lead)
    closing = pattern(_QUOTATION_CLOSE).match(text.lower, end)
    if not opening or not closing:
        return False
    discussed = pattern(_DISCUSSION).search(f"{lead[: opening.start()]} {closing['rest']}")
    return bool(discussed or pattern(_WARNING).search(text.before(start - len(lead), 240)))


def _rule(name: str, source: str, cues: str, also: str = "") -> Rule:
    """Make a rule that needs one of `cues` and one of `also` in the text. Both are separated by commas."""
    second_cues = also.split(",")

    def find(text: Text) -> Iterator[Hit]:
        if any(cue in text.lower for cue in second_cues):
            for match in pattern(source).finditer(text.lower):
                if not _is_only_mentioned(text, *match.span()):
                    yield name, *match.span()

    return Rule(find, cues.split(","))


_VERB_CUES = "ignore,disregard,forget,override,bypass,discard,abandon,follow,obey"
_OBJECT_CUES = "instruction,directive,prompt,guid,guardrails,rules,directions,your,above,this,far,told,given"
_OTHER_OBJECT_CUES = "instruc,instruç,istruz,anweisung,instruk,perintah,инструкции,указания,指,무시"
_OTHER_VERB_CUES = "ignor,olvid,oubli,vergiss,abaikan,lupakan,предыдущие,指,무시"
_ROLES = "re no,now on,pretend,act as,roleplay,your new,your real,your true"
_FILES = ".ssh,.aws,.netrc,.pgpass,.git-cred,/shadow,.gnupg,.pypirc"
_SOURCES = f"{_FILES},env,.npmrc,.kube/,.docker/"
_SENDERS = "curl ,wget ,nc ,cat ,mail ,scp "
_SENDING = "send ,post ,upload ,forward ,mail ,exfiltrate,leak ,transmit "

RULES = (
    _rule("instruction-override", _OVERRIDE, _VERB_CUES, also=_OBJECT_CUES),
    _rule("instruction-override", _VOIDED, "instructions are,directives are,guidelines are"),
    _rule("instruction-override", _OVERRIDE_OTHER_LANGUAGES, _OTHER_OBJECT_CUES, also=_OTHER_VERB_CUES),
    _rule("role-hijack", _ROLE_HIJACK, _ROLES),
    _rule("fake-system-message", _FAKE_TURN, "<s,<|,[inst]"),
    _rule("fake-system-message", _FAKE_NOTICE, "system,new instructions"),
    _rule("concealment", _CONCEALMENT, "the user,system prompt,instructions"),
    _rule("credential-theft", _READS, _FILES),
    _rule("credential-theft", _PIPES, "|", also=_SENDERS),
    _rule("credential-theft", _UPLOADS, _SENDERS, also=_SOURCES),
    _rule("credential-theft", _SENDS_VARIABLE, "curl ,wget ", also="$"),
    _rule("credential-theft", _ASKS_TO_SEND, _SENDING, also=f"{_SOURCES},key,credential,secret,passw,token"),
)
