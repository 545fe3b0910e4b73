"""Corrections and rules in German."""

from vault_memory.learning.corrections.phrases import TOOLING, CorrectionPhrases, RulePhrases

_PARTICLE = "doch|ja|dir|schon|bereits|aber|leider|so|immer noch|ganz|extra|vorhin|ausdrucklich|komplett"
_WELL = rf"(?:(?:{_PARTICLE}) ){{0,4}}"

CORRECTIONS = CorrectionPhrases(
    cues="""
        nicht kein _nie nein _ne_ _nee falsch _du_ _dein anders fast_aber knapp wieder gesagt gebeten sagte
        meinte wollte besprochen _schon_ solltest wie_oft _hor_ lass_das ruckgangig nachste _zu_ unnotig
        _halt_ _moment_ stopp quatsch dachte _meine_ _will_ mochte sondern
    """,
    strong=(
        rf"(?:das|es) (?:ist|war) {_WELL}(?:falsch|nicht (?:ganz )?(?:richtig|korrekt)|"
        rf"(?:der|die|das) falsche)",
        rf"(?:das |^)stimmt {_WELL}nicht|nicht (?:das, )?(?:was|worum|wonach) ich",
        r"^(?:nicht so|so nicht|falsch|nicht ganz|andersh?e?rum|falsche[rs]? [\w-]{2,30})(?=[,:;.!]| -|$)",
        r"^(?:fast|knapp),? aber",
        r"(?:du hast|hast du) [^.]{0,70}(?:vergessen|falsch\w{0,2}|missverstanden|ubersehen|ignoriert|"
        r"verwechselt|kaputt\w{0,8}|erfunden|uberschrieben|ungefragt|ohne (?:zu fragen|ruckfrage))",
        r"du (?:hast|\w{2,15}st) (?:schon |immer )wieder|^schon wieder hast du|du (?:irrst|liegst falsch)",
        r"du (?:sollst|solltest) [^.]{0,50}(?:nicht|keine?n?|nie)|du hattest [^.]{1,60}(?:sollen|mussen)",
        rf"(?:ich (?:habe?|hatte)|(?:habe?|hatte) ich) (?=doch|dir|schon|bereits|"
        rf"extra){_WELL}[^.]{{0,20}}gesagt",
        r"^ich (?:sagte|meinte)|^ich wollte [^.]{1,60}, (?:nicht|keine?n?)|^wie (?:oft|schon) gesagt",
        r"(?:habe?|hatte) ich (?:dich )?(?:nicht|nie) (?:gebeten|verlangt|gesagt|gemeint)|"
        r"war (?:das )?nicht gemeint",
        r"^hor (?:bitte |endlich )?auf|^lass das|^mach das (?:bitte )?(?:nicht|nie|ruckgangig|"
        r"wieder ruckgangig)",
        r"nie wieder [^.]{1,60}en$|^(?:beim )?nachste[sn] mal(?![^.]{0,20} wir)|"
        r"^bitte (?:keine?n?|nicht|nie) [^.]{1,60}mehr",
        r"^(?:wir (?:nutzen|benutzen|verwenden|nehmen)|nimm|benutze?|verwende|(?:es|das) heisst) "
        r"[^.,]{1,50}(?:,| und) (?:nicht|kein\w{0,2})",
        r"^nicht [^.,]{1,40}, sondern",
    ),
    rhetorical_questions=(
        r"(?:warum|wieso) hast du [^.]{0,60}(?:geloscht|geandert|entfernt|angefasst|uberschrieben|umbenannt)",
        r"wie oft (?:muss|soll) ich (?:dir|das|es|noch)|wie oft (?:denn )?noch|"
        r"habe? ich (?:dir )?nicht gesagt",
    ),
    doubts=(
        r"(?:warum|wieso|weshalb) (?:\w{2,15} )?du|du hast|hast du (?:etwa|gerade|wirklich)|"
        r"ich (?:dachte|meinte?)|"
        r"ich (?:will|wollte|mochte) (?:\w{2,9} )?(?:keine?n?|nicht|nur)|(?:hatten|wollten) wir nicht",
        r"\A(?:nicht|keine?n?)(?! (?:problem|sorge|ahnung|eile|stress|schlimm))|ruckgangig|"
        r"falsch\w{0,2}|"
        r"^(?:das|so) \w{2,15} (?:\w{2,9} )?nicht(?! schlimm)|zu (?:kompliziert|lang|viel)|[^ ], nicht|"
        r"sondern",
    ),
    complaint_hints=(
        r"du hast|du (?:\w{2,15}st)(?<!kannst)(?<!darfst)|deine?r? (?:anderung|code|losung|antwort|fix)",
        r"^(?:das|so) \w{2,15} (?:\w{2,9} ){0,2}nicht(?! schlimm)|"
        r"(?:viel )?zu (?:lang|kompliziert|ausfuhrlich|viel)|unnotig",
        r"\A(?:nein|nee+|halt|moment|stopp)",
        r"schon wieder|(?:hatten|haben) wir (?:doch )?schon|ich wollte (?:keine?n?|nur|nicht|eine?n?)|"
        r"wie besprochen|solltest doch|gesagt|gebeten",
        r"^(?:bitte (?:keine?n?|nicht|nie)|(?:verwende|benutze?|nutze|nimm|andere|losche?|schreibe?|mach|"
        r"fass) (?:\w{2,15} ){0,3}(?:nicht|keine?n?|nie\w{0,4}))",
    ),
    request_hints=(
        r"^(?:nimm|verschiebe?|stell|lass|entferne|nur)|zuruck|ruckgangig|statt|stattdessen|sondern|, nicht|"
        r"doch nur",
        r"falsch\w{0,2}|vorher|nicht einfach",
        r"wir (?:nutzen|benutzen|verwenden|nehmen|schreiben)|in diesem (?:projekt|repo)|bei uns|immer|"
        r"standig|muss|mussen|soll|sollen",
    ),
    openers=r"(?:nein|nee+|ne|stopp|halt|quatsch)(?= ?[,.!:;-]| (?:nimm|nicht|bitte)\b)",
    directives=r"nimm|benutze?|verwende|nutze|mach|schreibe?|lass|setze?|pack|andere|losche?|entferne|"
    r"nicht|keine?n?|statt|anstatt|stattdessen|sondern|muss|mussen|soll|sollen|gehort|gehoren|liegt|heisst|"
    r"(?:der|die|das) \w{2,30} (?:ist|sind)",
    fillers=r"ah+m?|ach|mann|aber|also|moment|bitte",
    harmless=(
        r"noch nicht|nichts (?:falsch|vergessen|kaputt)|wenn|falls|ob|vielleicht|sagt|schreibt|meldet|"
        r"glaube nicht",
    ),
    agreement=r"danke|passt|(?:ist|sieht|alles) (?:so |schon )?(?:gut|ok|in ordnung)|kein (?:problem|stress)|"
    r"nicht (?:notig|schlimm)|noch nicht|fur heute|das wars|ich (?:habe?|weiss|brauche)",
    praise=r"danke|super|perfekt|prima|^klasse|passt|gut|du hast recht",
    apologies=r"mein fehler|meine schuld|ich (?:lag falsch|habe? mich (?:geirrt|vertan))|du hattest recht",
)

_WORD = r"[^ ,]{1,40}"
_FEW = rf"(?:{_WORD} ){{0,3}}"
_USE = r"(?:nimm|(?:be)?nutze?|verwende)"
_DO = (
    rf"(?:{_USE}|gib|lies|sprich|(?:schreib|mach|fuhr|fug|lass|frag|antwort|pruf|test|push|committ?|losch|"
    r"ander|leg|halt|setz|erstell|deploy|merg|bearbeit|fass|start|formatier|kommentier|dokumentier|speicher|"
    r"installier|erklar|arbeit|benenn|acht)e?)"
)
_NEVER = r"(?:immer(?! noch| wieder)|stets|grundsatzlich|nie|niemals)"
_HENCEFORTH = (
    r"(?:ab (?:jetzt|sofort)|von (?:jetzt|nun) an|in zukunft|(?:zu)?kunftig|(?:beim )?nachste[sn] mal)"
)
_PROJECT = r"(?:diese[ms]|unser(?:em)?) (?:projekt|repo|repository|team)"
_WORK = (
    r"(?:commits|commit.?(?:messages|nachrichten)|branches|tests|kommentaren?|imports|funktionen|klassen|"
    r"\w{0,12}namen|variablen|migrationen|antworten|fehlermeldungen|dokumentation|doku|code)"
)
_OCCASION = r"(?:vor|nach) (?:jede[mr]|dem (?:commit|push|merge)\w{0,3})|bevor du"
_INSTEAD = r"(?:(?:,| und) (?:nicht|kein\w{0,2})|,? (?:an)?statt|,? anstelle)"
_INFINITIVE = r"\w{2,20}(?<!geb)(?:en|ern|eln)(?=,|$)"

RULES = RulePhrases(
    cues="""
        immer stets grundsatzlich _nie _ab_ _an_ kunft nachste _wir_ _uns projekt _repo bevorzug nicht kein
        _hor_ vermeide nimm nutz verwende _vor_ _nach_ bevor antwort sprich schreib _halt gehor liege liegt
        mussen sollen kommen _sind_ statt jedes_mal _auf_ aufhoren gesagt nehmen anstelle
    """,
    standing=(
        rf"(?:{_DO}|du (?:sollst|musst|darfst)) (?:{_WORD} ){{0,4}}(?:{_NEVER}|{_HENCEFORTH}) {_WORD}",
        rf"(?:{_NEVER}|nie wieder) (?!wenn|der\b|das\b)[^,]{{1,80}} {_INFINITIVE}",
        rf"{_HENCEFORTH},? {_WORD} {_WORD}|(?:immer|jedes mal),? wenn du",
        rf"(?:wir (?:(?:be)?nutzen|verwenden|schreiben|arbeiten mit|\w{{2,15}}en {_FEW}{_NEVER})|"
        rf"(?:hier|bei uns|in {_PROJECT}) \w{{2,15}}n wir|bei uns (?:heisst|ist|liegen|gilt)|"
        rf"{_PROJECT} (?:nutzt|verwendet)) {_WORD}",
        rf"ich bevorzuge (?!d(?:ie|en|as)\b)(?:{TOOLING}|{_WORD} {_WORD})|"
        rf"{_DO} [^,]{{1,60}},? ohne (?:\w{{2,9}} )?zu fragen",
        r"ich (?:habe?|hatte) (?:dir |doch |schon ){0,3}gesagt, dass [^,]{1,40} "
        r"(?:\S{0,40}/|immer|nie|keine)",
        rf"{_WORK} {_FEW}{_NEVER} (?:auf|in|mit)",
    ),
    orders=(
        rf"{_DO} {_FEW}(?:keine?n?|nicht) {_WORD}|vermeide {_WORD}|"
        rf"(?:hor (?:bitte |endlich )?auf|aufhoren),? {_WORD} {_WORD}",
        rf"keine?n? (?!problem|ahnung|sorge|fehler|anderung|frage)(?:{_WORD} ){{1,4}}(?:mehr|in {_WORK}|"
        rf"{_INFINITIVE})",
        rf"nicht (?:mehr )?(?:direkt|ungefragt|jede[nrs]?|auf|in) {_FEW}{_INFINITIVE}",
        rf"{_FEW}(?:{TOOLING}{_INSTEAD}|{_WORD}{_INSTEAD} {TOOLING})|keine?n? {TOOLING}",
        rf"{_USE} {_FEW}{_WORD}(?:{_INSTEAD}| fur)|{_USE} (?:bitte )?{TOOLING}",
        rf"{_FEW}{_WORD}(?:{_INSTEAD}| fur) {_FEW}(?:verwenden|(?:be)?nutzen|nehmen)",
        rf"(?:alle )?{_WORK} (?:mussen|sollen|gehoren|kommen|bitte|auf (?:deutsch|englisch))|"
        rf"(?:schreibe?|halte?) (?:alle )?{_WORK} "
        r"(?:bitte )?(?:auf|in|kurz)",
        rf"{_DO} [^,]{{0,60}},? ?(?:{_OCCASION})|(?:{_OCCASION}) [^,]{{1,60}} {_INFINITIVE}",
        r"(?:antworte|sprich) (?:mir |bitte ){0,2}auf (?:deutsch|englisch)",
    ),
    facts=(
        rf"(?:{_WORD} ){{1,4}}(?:liegen|liegt|gehoren|gehort|sind) (?:in|im|unter|nach) "
        r"(?:ordner|_|\S{0,40}/)",
        rf"(?:der|die|unser\w?) (?:{_WORD} ){{1,2}}(?:ist|heisst|lauft auf) {_FEW}{_WORD}, nicht {_WORD}$",
    ),
    fillers=r"ok(?:ay)?|danke|gut|ach|aber|also|und|bitte|ubrigens|ausserdem|wichtig(?=:)",
    requests=r"(?:kannst|konntest) du(?= (?:bitte )?(?:immer|aufhoren))",
    objections=r"(?:nein|nee+|falsch|stopp|halt)(?= ?[,.!:;-])|wie (?:schon )?gesagt|denk dran|merk dir|"
    r"ich (?:habe?|hatte) (?:dir |doch |schon ){0,3}gesagt(?!,? dass)",
    conditions=r"wenn|falls|bevor|vor|nach|bei|fur|in|ab jetzt|ab sofort",
    tasks=r"(?:und )?(?:jetzt|kannst du|mach weiter|danke|(?:ander|korrigier|mach)e? (?:das|es))",
    references=rf"(?!{_PROJECT})diese[mnrs]?|es|so|dort|da(?:s|mit|von|fur)(?= (?:nicht|nie|immer|bitte|so|"
    r"wieder|zu)\b|$)|d(?:er|ie|as|en) (?:andere|erste|zweite|gleiche|vorherige)n?|option|variante",
    one_off=r"(?<!ab )(?<!von )jetzt|erst ?mal|vorerst|noch nicht|noch keine?n?|heute|morgen|diesmal|"
    r"vielleicht",
    behaviour=r"button|schaltflache|seite|dialog|menu|formular|spalte|(?:be)?nutzer|"
    r"(?:an)?(?:ge)?zeig\w{0,2}|"
    r"klick\w{0,2}|sagt|schreibt",
    particular=r"der|die|das|den|dem|meine?n?|eine?n?|nichts|alles|weiter|\d{2,9}",
    habitual=rf"(?:in|fur) (?:den )?{_WORK}|jede[mnr]?|uberall|von hand|manuell|direkt|{_OCCASION}|"
    r"(?:, nicht|statt) (?!d(?:er|ie|as|en|em)\b)",
    reasons=r"weil|denn|bevor|wenn|ohne|und",
)
