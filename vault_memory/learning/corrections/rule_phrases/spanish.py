"""Rules in Spanish."""

from vault_memory.learning.corrections.rule_phrases import TOOLING, RulePhrases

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

PHRASES = RulePhrases(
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
