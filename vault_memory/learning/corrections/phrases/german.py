"""Corrections in German."""

from vault_memory.learning.corrections.phrases import Phrases

_PARTICLE = "doch|ja|dir|schon|bereits|aber|leider|so|immer noch|ganz|extra|vorhin|ausdrucklich|komplett"
_WELL = rf"(?:(?:{_PARTICLE}) ){{0,4}}"

PHRASES = Phrases(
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
