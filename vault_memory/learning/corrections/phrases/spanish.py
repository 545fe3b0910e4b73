"""Corrections and rules in Spanish."""

from vault_memory.learning.corrections.phrases import TOOLING, CorrectionPhrases, RulePhrases

_BANNED = (
    "uses|hagas|toques|cambies|borres|elimines|modifiques|pongas|anadas|agregues|edites|subas|escribas|"
    "instales|crees|inventes|ejecutes|metas|mezcles|renombres|quites"
)

CORRECTIONS = CorrectionPhrases(
    cues="""
        _no_ nunca _mal_ incorrecto incorrecta equivoc falso reves _casi_ _te_ _tu_ aste_ iste_ _has_ estas_
        sigues _haber _dije _pedi queria referia hablamos quedamos deja_de _para_ _alto_ deshaz revierte
        proxima otra_vez cuantas rompe sobra demasiado _uf espera realidad
        _noo insisto _haz_ digo dijimos hayas deberi revert deshac _pero_ habias _sigue
    """,
    strong=(
        r"(?:eso|esto|asi|^) ?(?:esta mal|es incorrecto|es falso|no es (?:asi|correcto|cierto)|no esta bien)",
        r"no (?:es|era|fue) (?:eso )?lo que (?:te |yo )?(?:pedi|he pedido|dije|queria|quiero|pedia)",
        r"^(?:eso|esto) no (?:funciona|va|se hace) asi",
        r"^(?:asi no|no es (?:eso|ese|esa)|(?:ese|esa) no es|incorrecto|al reves|casi,? pero)",
        r"^\w{3,15} (?:equivocad|incorrect)[oa](?=[,:;.!]|$)",
        r"te (?:equivocaste|equivocas|has equivocado|olvidaste|has olvidado|confundiste|has confundido|"
        r"saltaste|has saltado|inventaste|has inventado|falto)|estas equivocad[oa]|"
        r"se te (?:olvido|ha olvidado)",
        r"olvidaste|rompiste|ha[sz] roto|ignoraste|(?:entendiste|has entendido|hiciste|has hecho) mal|"
        r"no (?:me |lo )?(?:entendiste|has entendido)|(?:deberias|debiste|tendrias que) haber|no debiste",
        r"(?:\w{2,15}[ai]ste|has \w{2,15}[ai]do) [^.]{0,50}(?:equivocad[oa]|incorrect[oa]|"
        r"sin (?:preguntar|avisar))",
        r"(?:otra vez|de nuevo) (?:has|\w{2,15}[ai]ste)|(?:volviste|has vuelto) a|^sigues \w{2,15}ndo",
        r"ya te (?:lo )?(?:dije|he dicho)|te (?:dije|he dicho|pedi) que (?!si\b|era|seria|iba|"
        r"funcion)\w{1,20}",
        r"no veo que hayas|^lo que (?:digo|quiero decir) es|^dije que no|^no me gusta (?:est[eao]|el|la)|"
        r"^no quiero que|pero has \w{2,15}[ai]do",
        r"^(?:te )?(?:dije|pedi) [^.]{1,60}, no|(?:no|nunca) te (?:pedi|he pedido)|^me referia a(?:l)?|"
        r"ya lo hablamos",
        rf"^(?:deja|para) de \w{{2,20}}r|^no vuelvas a|^no hagas eso|^nunca (?:mas )?(?:{_BANNED})",
        rf"^(?:por favor,? no (?:{_BANNED})|no (?:{_BANNED}) [^.]{{0,60}}(?:mas|otra vez|sin preguntar))",
        r"^(?:deshaz|revierte|reverti) (?:eso|esto|el ultimo|lo que|ese|esa|tu)|^deshazlo|"
        r"^la proxima vez,? (?!\w{2,15}mos\b)\w{2,15}",
        r"^(?:aqui )?(?:usamos|usa|se llama|es) [^.,]{1,50}(?:,| y) no [^ ]{1,30}(?: [^ ]{1,30})?$",
    ),
    rhetorical_questions=(
        r"por que (?:borraste|cambiaste|eliminaste|tocaste|quitaste|modificaste|"
        r"has (?:borrado|cambiado|quitado))",
        r"(?:por ?que|no se por que) (?:no )?(?:hiciste|has \w{2,15}[ai]do)|"
        r"no (?:dijimos|habiamos (?:dicho|quedado))",
        r"cuantas veces (?:te|tengo que)|no te (?:dije|habia dicho)|quien te (?:dijo|pidio)",
    ),
    doubts=(
        r"(?<!que )(?:\w{2,15}(?<!ex)(?<!cons)(?<!pers)(?<!ins)[ai]ste|has \w{2,15}(?:[ai]do|sto|cho|ito))|"
        r"que hayas|estas haciendo|te pedi|dije|insisto|no (?:habia que|era necesario)|"
        r"lo que (?:digo|quiero decir|pedi)|dijimos",
        r"^no (?:quiero|me gusta|hace falta que|deberia\w{0,3}|es (?:eso|asi|lo)|era)|\Ano+ no|\Anoo+|"
        rf"\A(?:no|nunca) (?:me |lo |la )?(?:{_BANNED})|por ?que no (?:estamos|usas|usamos)",
        r"revert\w{1,4}|revierte|deshaz|deshacer|(?:eso|esto) esta mal|[^ ], no (?:con|en|el|la|una?)",
    ),
    complaint_hints=(
        r"\w{2,15}(?<!ex)(?<!cons)(?<!pers)(?<!ins)[ai]ste|has \w{2,15}(?:[ai]do|sto|cho|ito)|"
        r"estas \w{2,15}ndo|tu (?:cambio|codigo|solucion|respuesta)",
        r"^(?:eso|esto|asi|ese|esa) (?:\w{2,15} )?(?:no|rompe|sobra)|no (?:era necesario|hacia falta)|"
        r"demasiado",
        r"\A(?:no(?=[,.!]|$)|que no|uf+|espera)",
        r"^otra vez|te (?:pedi|dije)|(?:yo|solo) queria|no queria|quedamos en|como (?:te )?dije",
        rf"^(?:no|nunca) (?:me |lo |la )?(?:{_BANNED})",
    ),
    request_hints=(
        r"^(?:usa|utiliza|vuelve a|restaura|revierte|(?:deja|quita|pon|cambia|arregla|corrige)(?:l[oa]s?)?)|"
        r"como estaba|en (?:vez|lugar) de|sino|, no \w{1,20}",
        r"mal|equivocad[oa]|no (?:debias|tenias que)",
        r"usamos|en este (?:proyecto|repo)|siempre|deben?|deberian?|tienen? que|van? en",
    ),
    openers=r"(?:(?:no+ ){0,2}no+|que no|mal|para|alto)(?= ?[,.!:;])|"
    r"en realidad(?=[^.]{1,80}(?:, no|en (?:vez|lugar) de)\b)",
    directives=rf"no (?:{_BANNED})|(?:usa|utiliza|pon|haz|cambia|quita|deja|borra|mueve|escribe|"
    rf"ejecuta)(?:l[oa]s?)?|"
    r"usamos|debe|deben|deberia|tienen? que|hay que|van? en|esta en|en (?:vez|lugar) de|(?:el|la) otr[oa]|"
    r"(?:el|la|los|las) \w{2,20} (?:es|son)",
    fillers=r"oye|uf+|ay|pero|pues|por favor|a ver|espera",
    harmless=(r"^si(?!,)|(?:dime|avisame|se|revisa|comprueba) si|dice|dijo|quizas?|tal vez|no creo que",),
    agreement=r"gracias|(?:esta|estan|todo|muy) bien|perfecto|no (?:pasa nada|hace falta|te preocupes|hay)|"
    r"(?:todavia|aun) no|por (?:hoy|ahora)|eso es todo|nada mas",
    praise=r"gracias|perfecto|genial|excelente|(?:muy|esta|quedo) bien|buen trabajo|me (?:gusta|encanta)",
    apologies=r"me equivoque|me he equivocado|(?:culpa mia|mi culpa|error mio|mi error|fallo mio)|"
    r"tenias razon",
)

_WORD = r"[^ ,]{1,40}"
_FEW = rf"(?:{_WORD} ){{0,3}}"
_DO = (
    r"(?:(?:usa|utiliza|ejecuta|corre|lanza|pasa|escribe|escribi|pon|pone|haz|hace|responde|contesta|habla|"
    r"pregunta|avisa|pide|revisa|comprueba|verifica|anade|agrega|incluye|crea|manten|guarda|documenta|prueba|"
    r"actualiza|formatea|valida|sigue|lee|trabaja|explica|nombra|firma|deja|instala|prefiere|evita)(?:me)?|"
    r"(?:usar|utilizar|ejecutar|escribir|hacer|responder|incluir|crear|validar))"
)
# The subjunctive of a ban, the infinitive of a written rule, or "you must".
_DONT = (
    r"(?:me )?(?!(?:puedes|podes|tienes|sabes|estas|has|eres|entiendes|entendes|olvides|preocupes|mas|hay)\b)"
    r"(?:\w{2,15}[ae]s|(?!poder|ser)\w{2,15}[aei]r)"
)
# Verbs for how work is done, as stems. A ban on any other is mostly for the moment.
_MANNER = (
    r"(?:us|utili[cz]|anad|agreg|pon|inclu|escrib|met|hardcode|mocke|ignor|mezcl|invent|coment|dej|"
    r"gener)\w{2,4}"
)
_MUST = r"(?:debes|debemos|tienes que|tenes que|hay que)"
_PROJECT = r"(?:este|nuestro) (?:proyecto|repo|repositorio|equipo)"
_WORK = (
    r"(?:commits|mensajes de (?:commit|error)|ramas|tests|pruebas|comentarios|imports|funciones|clases|"
    r"variables|nombres|migraciones|dependencias|respuestas|fechas|documentacion|codigo)"
)
_OCCASION = (
    r"antes de (?:cada|cualquier|hacer (?:un )?(?:commit|push|merge)|commitear|subir|desplegar|borrar)"
)
_INSTEAD = r"(?:(?:,| y) (?:no|nunca)|,? en (?:vez|lugar) de)"

RULES = RulePhrases(
    cues="""
        siempre nunca jamas adelante partir_de desde_ahora futuro proxima cada_vez antes_de _usa utiliza _no_
        prefiero deja_de para_de evita _deben_ _debe_ _van_ _va_ _estan_ _esta_ viven responde contesta habla
        escrib manten _pon nuestro este_ _nada_ _sin_ dejar vez_de lugar_de aqui _aca_
    """,
    standing=(
        rf"siempre (?:{_DO}|{_MUST}|que (?:hagas|\w{{2,15}}es)) {_WORD}|(?:{_DO}|{_MUST}) siempre {_WORD}",
        rf"{_DO} [^,]{{1,60}} siempre|(?:nunca|jamas)(?: mas)? (?:{_MUST}|{_DONT}) {_WORD}",
        rf"no {_DONT} (?:nunca {_WORD}|[^,]{{1,60}} (?:nunca|sin (?:preguntar|avisar|mi)\w{{0,2}}))",
        rf"(?:quiero|necesito) que (?:siempre|nunca) \w{{2,15}}[ae]s {_WORD}",
        rf"no vuelvas a \w{{2,15}} {_WORD}",
        rf"(?:a partir de ahora|de (?:ahora|aqui) en (?:adelante|mas)|desde ahora),? {_WORD} {_WORD}",
        rf"(?:en el futuro|la proxima vez),? (?:{_DO}|no {_DONT})|cada vez que \w{{2,15}}[ae]s [^,]{{1,60}},",
        rf"(?:(?:aqui|aca|nosotros|en {_PROJECT}),? )?(?:siempre |nunca |no |solo )?(?:usamos|utilizamos) "
        rf"{_WORD}",
        rf"(?:en {_PROJECT},?|siempre|nunca) (?:no )?(?:\w{{2,15}}mos|se usa)|(?:aqui|aca) (?:no )?se usa|"
        rf"{_PROJECT} (?:usa|utiliza)",
        rf"prefiero (?!que\b|el\b|la\b|\w{{2,15}}r(?:l[oa])?\b)(?:{TOOLING}|{_WORD} {_WORD})|"
        rf"{_OCCASION}[^,]{{0,30}}, {_DO}",
    ),
    orders=(
        rf"(?:no|(?:dejar?|para) de|evita) {_MANNER} {_WORD}|(?:dejar?|para) de (?:pedir|disculpar)\w{{0,2}}",
        rf"(?:no {_DONT}|dejar? de \w{{2,15}}) [^.]{{0,80}}(?:cada|a mano|direct\w{{1,6}}|a (?:main|master)|"
        rf"en (?:l[oa]s )?{_WORK})",
        rf"{_FEW}(?:{TOOLING}{_INSTEAD}|{_WORD}{_INSTEAD} {TOOLING})|(?:nada de|sin) {TOOLING}",
        rf"(?:usa|utiliza) {_FEW}{_WORD}(?:{_INSTEAD}| para)|(?:usa|utiliza) {TOOLING}",
        rf"(?:tod[oa]s? )?(?:el|l[oa]s) {_WORK} {_FEW}(?:deben?|tienen? que|van?|siempre) "
        r"(?:\w{1,12}(?:r|rse|d[oa]s)|en|siempre)",
        rf"(?:escribe|escribi|manten|pon) (?:el|l[oa]s) {_WORK} (?:en|cort[oa]s)|"
        rf"{_DO} [^,]{{0,60}}{_OCCASION}",
        r"(?:dejar?|para) de \w{2,15}r (?!cambios|cosas)\w{2,20}s|"
        rf"no {_DONT} (?!cambios|cosas)\w{{3,20}}s {_WORD}",
        r"(?:responde|contesta|habla)(?:me)? en (?:espanol|castellano|ingles)",
    ),
    facts=(
        rf"(?:{_WORD} ){{1,5}}(?:estan?|van?|viven?) en (?:la carpeta|_|\S{{0,40}}/)",
        rf"(?:el|la) (?:{_WORD} ){{1,3}}(?:es|usa) {_FEW}{_WORD}, no {_WORD}$",
    ),
    fillers=r"ok|vale|bien|bueno|gracias|oye|pero|y|tambien|ademas|por favor|porfa|ojo|importante(?=:)",
    requests=r"(?:puedes|podes|podrias)(?= dejar de)",
    objections=r"(?:no+|que no|mal)(?= ?[,.!:;])|(?:ya )?te (?:lo )?(?:dije|he dicho)(?: que)?|"
    r"(?:recuerda|recorda|acordate)(?: que)?",
    conditions=r"cuando|si|antes|despues|para|en|al|a partir de ahora",
    tasks=r"(?:y )?(?:ahora|puedes|podes|sigue|continua|gracias|(?:arregla|corrige|cambia|quita)l[oa]s?)",
    references=rf"(?!{_PROJECT})(?:est[eo]s?|estas|es[aeo]|es[ao]s)|esta(?! en)|asi|ahi|(?:el|la|lo) "
    r"(?:otr[oa]|mism[oa]|anterior|primer[oa]|segund[oa]|de)|\w{2,15}[aei]rl[oa]s?|opcion|hacer l?o que",
    one_off=r"por ahora|(?<!de )(?<!desde )ahora|todavia|aun|hoy|manana|esta vez|de momento|hasta que|"
    r"quizas?",
    behaviour=r"(?:el|la|los|las|del|al|un|una) (?:boton|botones|pagina|pantalla|modal|menu|formulario|icono|"
    r"columnas?|usuarios?)|(?:app|aplicacion) (?:no |nunca |siempre )?debe\w{0,3}|m(?:ue|o)str\w{1,4}|"
    r"apare\w{2,6}|clic|click|dice|dijo",
    particular=r"el|la|los|las|del|al|mi|una?|nada|todo|mas$|tanto|\d{2,9}",
    habitual=rf"(?:en|a|para) (?:el |l[oa]s )?{_WORK}|(?:el|l[oa]s) {_WORK} {_FEW}(?:deben?|tienen|van?|en)|"
    rf"cada|a mano|directamente|{_OCCASION}|(?:, no|en (?:vez|lugar) de) (?!el\b|la\b)",
    reasons=r"porque|ya que|antes|despues|cuando|si|sin|y",
)
