"""Corrections in Spanish."""

from vault_memory.learning.corrections.phrases import Phrases

_DONT = (
    "uses|hagas|toques|cambies|borres|elimines|modifiques|pongas|anadas|agregues|edites|subas|escribas|"
    "instales|crees|inventes|ejecutes|metas|mezcles|renombres|quites"
)

PHRASES = Phrases(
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
        rf"^(?:deja|para) de \w{{2,20}}r|^no vuelvas a|^no hagas eso|^nunca (?:mas )?(?:{_DONT})",
        rf"^(?:por favor,? no (?:{_DONT})|no (?:{_DONT}) [^.]{{0,60}}(?:mas|otra vez|sin preguntar))",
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
        rf"\A(?:no|nunca) (?:me |lo |la )?(?:{_DONT})|por ?que no (?:estamos|usas|usamos)",
        r"revert\w{1,4}|revierte|deshaz|deshacer|(?:eso|esto) esta mal|[^ ], no (?:con|en|el|la|una?)",
    ),
    complaint_hints=(
        r"\w{2,15}(?<!ex)(?<!cons)(?<!pers)(?<!ins)[ai]ste|has \w{2,15}(?:[ai]do|sto|cho|ito)|"
        r"estas \w{2,15}ndo|tu (?:cambio|codigo|solucion|respuesta)",
        r"^(?:eso|esto|asi|ese|esa) (?:\w{2,15} )?(?:no|rompe|sobra)|no (?:era necesario|hacia falta)|"
        r"demasiado",
        r"\A(?:no(?=[,.!]|$)|que no|uf+|espera)",
        r"^otra vez|te (?:pedi|dije)|(?:yo|solo) queria|no queria|quedamos en|como (?:te )?dije",
        rf"^(?:no|nunca) (?:me |lo |la )?(?:{_DONT})",
    ),
    request_hints=(
        r"^(?:usa|utiliza|vuelve a|restaura|revierte|(?:deja|quita|pon|cambia|arregla|corrige)(?:l[oa]s?)?)|"
        r"como estaba|en (?:vez|lugar) de|sino|, no \w{1,20}",
        r"mal|equivocad[oa]|no (?:debias|tenias que)",
        r"usamos|en este (?:proyecto|repo)|siempre|deben?|deberian?|tienen? que|van? en",
    ),
    openers=r"(?:(?:no+ ){0,2}no+|que no|mal|para|alto)(?= ?[,.!:;])|"
    r"en realidad(?=[^.]{1,80}(?:, no|en (?:vez|lugar) de)\b)",
    directives=rf"no (?:{_DONT})|(?:usa|utiliza|pon|haz|cambia|quita|deja|borra|mueve|escribe|"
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
