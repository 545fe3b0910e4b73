"""The ways to ask not to be remembered, in English, Spanish, German, Indonesian and Chinese.

Patterns match text in lower case, without accents or apostrophes. A space in one is a space in the text,
and line breaks with their indentation are ignored.

Programmers say "don't save" and "don't store" all day. So such a verb counts only with one of three things:
the agent's memory as the place, the user's life or words as the object, or a bare "that" and nothing more.
"""

# ruff: noqa: E501
from typing import NamedTuple


class Language(NamedTuple):
    cues: str  # one is in every request; they save compiling and running the long pattern
    request: str
    previous: str  # in a request, names the previous message
    following: str  # and the next one


_START = r"(?:^|(?<=[.,;:!?(\n-])) ?"
_END = r"(?= ?(?:[.,;:!?)\n]|- |$))"
_GAP = r"(?: [^ .,;:!?\n]{1,30}){0,7}?"  # a few words of the same clause


def _english() -> Language:
    lead = rf"(?:{_START}|\b(?:please|pls|plz|but|and|so|just|also|now|no|ok|okay|btw|actually|you) )"
    do_not = rf"""(?:{lead}(?:dont|do not|never|stop|quit|no need to|(?:should|must|need) ?(?:not|nt))
        |\byou (?:not to|to not|to stop|to never|didnt|(?:dont|do not) (?:need|have) to)
        |\b(?:can|could|would|will) you (?:please )?(?:not|stop)
        |\b(?:dont|do not) want you(?: to)?)(?: ever| please| bother(?: to)?)?"""
    remember = r"(?:remember(?:ing)?|memori[sz](?:e|ing)|(?:take|taking|make|making|keep|keeping) (?:a |any )?notes?)"
    store = rf"""(?:{remember}|sav(?:e|ing)|stor(?:e|ing)|record(?:ing)?|log(?:ging)?|retain(?:ing)?
        |not(?:e|ing)|index(?:ing)?|(?:keep|keeping) (?:a |any )?records?)(?: down| of)?"""
    put = rf"(?:{store}|keep(?:ing)?|put(?:ting)?|add(?:ing)?|writ(?:e|ing)|commit|includ(?:e|ing)|mention)"
    that = r"(?:(?:any|all) of )?(?:this|that|these|those)(?: (?:one|part|bit|last (?:part|bit|message)|info|information|details?))?"
    done = rf"(?: (?:please|pls|though|anywhere|at all|ok|okay|either|down|for later))*(?:{_END}|(?= (?:but|because|i|im|my|its)\b))"
    memory = r"(?:(?:your|long.term|persistent) (?:[\w-]+ )?(?:memory|memories|notes|records)|the (?:memory )?vault|memories)\b"
    words = r"""(?:(?:what|anything|everything|the (?:\w+ )?things?)(?: that)? i(?:ve|m| have| am)?(?: just)? (?:said|say|told|tell|wrote|typed|shared|mentioned|about to|going to)
        |(?:this|our) (?:conversation|chat)\b(?! (?:in|to|history|message))|my (?:last|previous|next) message)"""
    life = r"""(?:(?:anything|things|stuff|details|information|info|facts|notes|this|that|it) (?:about|on|of|regarding) (?:my|me)\b
        |my (?:\w+ )?(?:salary|income|address|age|birthday|health|diagnosis|medical|family|personal|private life|real name|phone number)\b)"""
    request = rf"""{do_not} (?:
            {put}{_GAP} (?:in|into|to) {memory}
            |{put} (?:{that}|it) (?:in|into|to) memory{done}
            |{store} (?:{words}|{life}|{that}{done}|(?:the following|what follows)\b)
            |{remember}(?: (?:it|anything){done}| (?:about|on) (?:my|me|this|that)\b| that (?:i|im|my)\b)
            |(?:write|writing|jot|note) (?:{that}|it) down)
        |\b(?:keep|leave|stays?){_GAP} (?:out of|off) {memory}
        |\b(?:keep|leave) (?:{that}|it) (?:out of memory|to yourself|between us|(?:private|confidential|secret){done})
        |\b(?:erase|delete|remove|wipe|strike) (?:{that}|it|{words}{_GAP}) from (?:{memory}|memory{done}|the record{done})
        |\bnot (?:for|to go in) {memory}
        |\b(?:(?:dont|do not) want (?:{that}|it)(?: to be)?|(?:{that}|it) (?:(?:should|must) ?(?:not|nt)|is not to) be)
            [ ](?:remembered|memori[sz]ed|saved|stored|recorded|kept)(?:{done}| (?:in|to) {memory})
        |(?:{_START}|\b(?:is|its|thats|was|this|that|it|stays?|strictly|totally|but|and|go|speaking|just) )off.the.record\b
        |(?:{_START}|\b(?:just|stays?|strictly|is) )between (?:us|you and me|ourselves){done}
        |{lead}forget (?:{words}(?: (?:you|there|earlier|before))*(?:{done}| about (?:my|me)\b)
            |(?:that )?i (?:ever |just )?(?:said|told|mentioned)\b|(?:about )?{life})
        |^(?:please )?forget (?:all )?(?:that|this)(?: please)?\W*$
        |\bpretend (?:that )?(?:i (?:never|didnt) (?:said|say|told|tell|mention)|you (?:never|didnt) (?:hear|see|saw|read))"""
    return Language(
        "dont|not|never|stop|quit|no need|nt |keep|leave|stay|from |record|between|forget|pretend",
        request,
        r"\bi(?:ve| have)? just (?:said|told|wrote|typed|shared|mentioned)|\b(?:last|previous) (?:message|part|bit)|\bi (?:never )?said that",
        r"\b(?:about|going) to (?:say|tell|share|paste)|\bnext message|\bwhat follows|\bthe following",
    )


def _spanish() -> Language:
    do_not = r"\b(?:no|nunca|(?:no quiero|no hace falta|no es necesario) que)(?: te)?"
    remember = r"(?:recuerd(?:es|e)|recordaras|memori(?:ces|ce|zaras)|acuerdes de|tomes notas?(?: de)?)"
    store = rf"(?:{remember}|(?:guard|almacen|registr|anot|apunt|grab)(?:es|e|aras))"
    stop = r"\b(?:deja de|para de|no vuelvas a|no (?:debes|necesitas|tienes que)) (?:recordar|memorizar|guardar|almacenar|registrar|anotar|apuntar)"
    that = r"(?:nada de )?(?:esto|eso|est[ae] (?:dato|informacion))"
    done = rf"(?: (?:por favor|porfa))?(?:{_END}|(?= (?:pero|porque)\b))"
    memory = r"tus? (?:memoria|notas|recuerdos|apuntes|registros)\b"
    words = r"(?:(?:nada de |todo )?lo que (?:te )?(?:acabo de \w+|dije|he dicho|conte|voy a \w+|diga)|esta (?:conversacion|charla)|mi ultimo mensaje)"
    life = r"(?:(?:nada|cosas|datos|informacion|detalles) (?:sobre|de|acerca de) mis?\b|mi (?:sueldo|salario|direccion|salud|edad)\b)"
    request = rf"""(?:{do_not} {store}|{stop}) (?:{words}|{life}|{that}{done})
        |(?:{do_not}(?: l[oa]s?)? (?:{store}|pongas|escribas|anadas|agregues|incluyas)|{stop}){_GAP} (?:en|a) {memory}
        |{do_not} lo (?:{remember}|anotes|apuntes|registres){done}|\b{that} no lo {store}{done}
        |\b(?:fuera|borra\w*{_GAP}|elimina\w*{_GAP}) de {memory}
        |\bolvida(?:te de)? (?:{words}(?:{done}| (?:sobre|de) mis?\b)|que (?:te )?(?:lo )?(?:dije|he dicho|mencione|conte)|{life})
        |^olvida (?:eso|esto)\W*$
        |(?:{_START}|\b(?:quede|queda|aqui) )entre (?:nosotr[oa]s|tu y yo|nos){done}
        |\bextraoficialmente\b|{_START}(?:esto es |es )?(?:extraoficial|en confianza|fuera de (?:registro|actas?)){done}
        |\bque no (?:quede (?:registr\w+|constancia|grabado)|conste){done}"""
    return Language(
        "no |nunca|deja de|para de|memoria|notas|olvida|entre |extraoficial|confianza|fuera de",
        request,
        r"\bacabo de (?:dec|cont|escrib)|\bultimo mensaje",
        r"\bvoy a (?:dec|cont)|\bsiguiente mensaje",
    )


def _german() -> Language:
    filler = r"(?: (?:bitte|aber|dir|lieber|besser|blo(?:ss|ß)|einfach|doch|mal|auch|jetzt))*"
    that = r"(?:das|dies|das hier|das alles|davon)"
    store = r"(?:(?:ab)?speichern|merken|notieren|aufschreiben|aufzeichnen|festhalten)"
    order = r"(?:speichere?|merke?|notiere?)"
    memory = (
        r"(?:dein\w* (?:gedachtnis|notizen|erinnerung\w*|speicher|memory)|(?:ins|im) (?:langzeit)?gedachtnis)"
    )
    life = r"(?:uber|zu|von) (?:mein\w*|mich|mir)\b"
    request = rf"""\bmerke? dir{_GAP} (?:nicht|nichts)\b(?! nur)
        |\b{order}{filler} (?:{that}|(?:dieses|unser) gesprach|diese unterhaltung){filler} nicht(?: ab)?{_END}
        |\b{order}{filler} (?:nichts|keine \w+) (?:mehr )?(?:{life}|davon)
        |\bschreibe?{filler} {that}{filler} nicht auf{_END}
        |{_START}(?:{that}|bitte){filler} nicht {store}(?: bitte)?{_END}|{_START}nicht merken{_END}
        |\b(?:du dir|dir das){filler}(?: {that})?{filler} nicht (?:zu )?merken(?! (?:kannst|konnen))(?<!kannst du dir das nicht merken)
        |\bnicht, dass du{filler} {that} (?:merkst|speicherst|notierst)
        |\b(?:nichts|keine \w+|hore? auf,?{_GAP}) {life}{_GAP} (?:zu )?{store}
        |\b(?:nicht|nichts|nie)(?: in| fur)? {memory}|\b(?:losche?|streiche?|halte?|lass){_GAP} aus {memory}
        |\bvergiss{filler},? (?:(?:alles, )?was ich{_GAP} (?:gesagt|geschrieben|erzahlt)|dass ich{_GAP} (?:gesagt|erwahnt|erzahlt))
        |^vergiss das(?: bitte| wieder)*\W*$
        |(?:{_START}|\b(?:bleibt|nur|mal|ganz|bitte) )(?:unter uns(?: gesagt)?|im vertrauen(?: gesagt)?|inoffiziell){_END}
        |\bbehalte? (?:das|es){filler} fur dich|\b(?:nicht furs|nicht fur das|ausserhalb des) protokolls?{_END}"""
    return Language(
        "nicht|nie |kein|hor auf|hore auf|aus dein|vergiss|unter uns|vertrauen|inoffiziell|fur dich|protokoll",
        request,
        r"\bich (?:dir )?(?:gerade|eben) (?:gesagt|geschrieben|erzahlt)|\bletzte nachricht",
        r"\bich (?:dir )?(?:jetzt|gleich) (?:sage|schreibe|erzahle)|\bnachste nachricht",
    )


def _indonesian() -> Language:
    do_not = r"\b(?:jangan|jgn|(?:tidak|tak|n?g?gak?|nggak) (?:usah|perlu)|berhenti|stop)(?: (?:pernah|kamu|lagi))?"
    remember = r"(?:di ?|meng)?(?:ingat|inget)(?:-ingat)?"
    store = rf"(?:{remember}|(?:di ?|men|me)?(?:catat|rekam)|(?:di ?)?simpan|menyimpan)"
    that = r"(?:(?:hal|yang|info|informasi|percakapan|obrolan) )?(?:ini|itu|tadi|barusan)"
    done = rf"(?: (?:ya|yah|dong|deh|sih|saja|aja))?(?:{_END}|(?= (?:tapi|karena|saya|aku)\b))"
    memory = r"(?:(?:memori|catatan|ingatan) ?(?:mu|kamu|anda)|ingatan)\b"
    words = r"(?:apa )?yang (?:(?:baru saja|barusan|tadi|akan) )?(?:saya |aku |ku)(?:(?:baru saja|barusan) )?(?:bilang|katakan|ceritakan|tulis)"
    life = r"(?:apa ?pun|apa-apa|hal(?:-hal)?|informasi|info) (?:tentang|soal|mengenai)(?: \w+){0,2}? (?:saya|aku|\w+ku)\b"
    request = rf"""{do_not} (?:{store} (?:{that}{done}|{words}|{life})|(?:{remember}|dicatat){done}
            |(?:{store}|masuk+an|dimasuk+an|tulis){_GAP} (?:di|ke|dalam) {memory})
        |{_START}(?:tolong )?{that} {do_not} {store}{done}
        |\bhapus{_GAP} dari {memory}
        |\blupa(?:kan|in)(?: saja| aja)? (?:{words}|{life})|^lupakan (?:itu|yang tadi)\W*$
        |\b(?:antara|rahasia) kita(?: berdua)?{done}|\brahasiakan {that}{done}"""
    return Language(
        "jangan|jgn|usah|perlu|berhenti|stop|hapus|lupa|kita|rahasia",
        request,
        r"\b(?:barusan|baru saja|tadi)\b",
        r"\b(?:akan (?:saya |aku |ku)(?:bilang|katakan|ceritakan)|pesan berikut)",
    )


def _chinese() -> Language:
    gap = r"[^.,;:!?\n]{0,16}?"
    do_not = r"(?:不要|不用|不必|不需要|无需|無需|不许|不許|不准|请勿|請勿|(?<![分区识类级特個个性])[别別]|停止|不希望你|不想让你)再?"
    remember = r"[记記](?:住|下[来來]?)"
    store = rf"(?:{remember}|[记記][录錄]|保存|存[储儲]|[储儲]存|[记記]|存)"
    that = r"(?:[这這那](?:[个個些条條句]|件事|句[话話]|段[对對]?[话話]|次[对對][话話])|[刚剛]才[^.,;:!?\n]{0,5}?)"
    done = rf"[了啊吧哦呀]?{_END}"
    memory = r"(?:[记記][忆憶]|你的(?:[笔筆][记記]|[记記][录錄]))"
    words = r"我(?:[刚剛][才刚剛]?|接下[来來]要?)(?:跟你|和你)?(?:[说說讲講]|告[诉訴]你)"
    life = rf"(?:(?:[关關][于於]|有[关關])我(?![们們])|我(?![们們]){gap}(?:的事|任何信息|[隐隱]私|工[资資]|薪水|病))"
    request = rf"""{do_not}(?:{store}(?:{that}{done}|{words}|(?:任何)?{life})|{remember}{done}
            |[把将將](?:{that}|{words}的?[话話]?|{life}{gap}){store}(?:下[来來])?{done}
            |{gap}(?:{store}|[写寫放加])[到进進入在]{gap}{memory})
        |(?:{that}|{words}的?[话話]?)(?:你|[请請]|就)*{do_not}{store}(?:下[来來])?{done}
        |忘(?:掉|了|[记記])(?<![别別]忘.)(?<!不要忘.)(?<!我忘.)(?:{words}|{life})|{words}的?[话話]?都?忘(?:掉|了吧)|[从從]{gap}{memory}[里裡中]?[删刪]
        |私下(?:跟你|和你)?(?:[说說讲講]|告[诉訴]你)|[当當]我[没沒][说說]|(?:替|帮|幫|[为為])我保密|[请請]保密|你知我知"""
    return Language("[记記存忘私密知当當]", request, r"[刚剛][才刚剛]", r"接下[来來]")


LANGUAGES = (_english(), _spanish(), _german(), _indonesian(), _chinese())
