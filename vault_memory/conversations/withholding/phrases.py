"""The words from which people build a request not to remember, in five languages.

Each field after `cues` is a regular expression for text in lower case, without accents or apostrophes.
A line break in one stands for `|`.
"""

from typing import NamedTuple


class Language(NamedTuple):
    # Every request holds one of each of the first two, and few other messages do.
    signals: str  # whole words, which end at an accent or an apostrophe
    cues: str  # parts of words
    idiom: str  # a request by itself
    do_not: str  # tells the listener not to do something
    remember: str
    store: str  # verbs that programs do too
    forget: str
    remove: str  # takes something out of a place
    memory: str  # the agent's
    that: str  # a pronoun as the object
    about_me: str  # the user's life or words as the object
    personal: str  # matters that are no part of a program
    secret: str  # calls something private
    elsewhere: str  # another place, or a condition, which makes it an instruction for the work
    technical: str  # the same for the things of programming
    no_order: str  # a statement or a reproach
    previous: str  # names the previous message
    following: str
    conversation: str  # names all of it
    filler: str


ENGLISH = Language(
    signals="""no not don dont never none nothing didn didnt isn isnt shouldn shouldnt mustn needn stop quit
        avoid refrain forget pretend off out between ears eyes yourself private confidential confidentially
        confidence secret memory memories notes records vault""",
    cues="""member remeb rember memor note noting sav stor record retain persist hold learn down log keep
        forget vault books ears eyes confiden between pretend nothing""",
    idiom=r"""(?:^|(?:is|its|thats|was|this|that|(?<!take )it|stays?|\w+ly|go|speaking|just) )off.the.record
        (?:keep|is|stays?) (?:this |that |it )?off the books|for your (?:ears|eyes) only|^confidentially$
        (?:this|that|you) in confidence$
        (?:^|(?:just|stays?|strictly|is|thats|this|that|it) )between (?:us|you and me|ourselves)$
        keep (?:this|that|it) to yourself|keep (?:this|that) (?:private|confidential|secret)$
        pretend (?:that )?(?:i|you) (?:never|didnt) (?:said|say|told|tell|mention|heard?|see|saw)
        forget (?:that )?i (?:ever |just )?(?:said|told|mentioned)
        ^no memory(?: for (?:this|that)(?: one)?)?$|^not for (?:your )?(?:memory|the notes)$
        (?:keep|leave) (?:this|that|it) out of memory$
        (?:isnt|not) (?:something |one )?(?:(?:to|you should) remember|to be remembered|for the record)$""",
    do_not=r"""(?:do ?nt|do not)(?: (?:want|need|have)(?: you)?(?: to)?)?|never|no need to|not (?:for|to|be)
        none of|nothing(?= .+ be )|(?:^|(?:please|so|and|you|you to) )(?:stop|quit|avoid|refrain from)
        (?:to|lets) not|you (?:please )?(?:not|didnt)(?: to)?
        (?:^|(?:you|this|that|it) )(?:should|must|need) ?(?:not|nt)""",
    remember=r"""remember(?:ing|ed)?|remeber|rember|memori[sz]\w+
        (?:tak|mak|keep)(?:e|ing)? (?:a |any )?(?:notes?|memory)(?: on| of| about)?
        learn (?:\w+ )?from th(?:is session|is|at)""",
    store=r"""(?:sav|stor|not)(?:e|ed|ing)|(?:record|retain|persist)(?:ed|ing)?|hold on ?to|learn from
        (?:writ|jot)\w* (?:\w+ ){0,3}down|(?:log|logg|keep)(?:ing)?(?! (?:this|that)$)""",
    forget=r"(?:^|(?:please|pls|just|and|so|you) )forget",
    remove=r"out of|(?:erase|delete|remove|wipe|strike|scratch) (?:this|that|it|what)",
    memory=r"""(?:your|long.term|persistent) (?:[\w-]+ )?(?:memory|memories|notes|records)
        the (?:memory )?vault$|(?:this|that|it|message|go) (?:into|to|from) memory$
        (?:put|keep) th(?:is|at) in memory$""",
    that=r"(?:this|that|any of it|these|those)(?: (?:one|part|bit|info|information|details?))?",
    about_me=r"""(?:about|regarding|(?:details|notes?|records?) o[fn]) (?:my|me|our)
        i(?:ve|m| have| am)?(?: just)? (?:said|say|told|tell|wrote|typed|pasted|shared|mentioned|live|earn)
        that (?:i|im|my|we|the)|what follows|the following|(?:this|last|previous|next) message|about to""",
    personal=r"""my (?:\w+ )?(?:address|age|name|birthday|number|life|home|pay|job|boss|visa|status)
        salary|income|debts?|finances|divorce\w*|wifes?|husbands?|girlfriends?|boyfriends?|my (?:ex|partners?)
        sons?|daughters?|kids?|my (?:child|children|parents|mother|mom|father|dad|sister|brother|family)s?
        my health|medic\w+|diagnosis|therap\w+|hospital|illness|sick|pregnan\w+|lawsuit|fired|religion
        sexual\w*|(?:personal|private) (?:stuff|things|life|matters|details)|my date of birth""",
    secret=r"""(?:is|its|thats|was)(?: \w+)? (?:private|personal|confidential|sensitive|secret)
        shouldnt have (?:said|told|shared|pasted|mentioned)""",
    elsewhere=r"in|into|to|on|as|inside|under|yet|until|before|after|if|when|unless|twice|just|instead",
    technical=r"""files?|data|database|db|disk|cache|repo|code|tests?|fixtures?|app|api|users?|fields?|values?
        changes|branch|config\w*|variables?|errors?|logs|output|results?|form|state|socket|\w+[._/][a-z]\w*""",
    no_order=r"""^(?:why|how|you never)|(?:dont|do not) you|(?:i|we) (?:dont|do not) (?:want|need|have) to
        (?:i|we|they|you) (?:\w+ly |still |just |also |can |will )?(?:dont|do not|never) (?!want|need|have)\w+
        (?:remember|note) (?:not to|to not|to never)|remember (?:that|it) \w+ing
        (?:dont|not|never) (?:\w+ )?(?:forget|lose|rely|trust|use|search|check|answer|guess)
        ^(?:please |also |and )?(?:remember|note|save|store|record|log) (?!no)\w+|keep in mind
        (?<!dont )(?<!not )(?<!to )(?:remember|note) that .+ (?:dont|not|never)""",
    previous=r"""(?:i(?:ve| have)? just|shouldnt have) (?:said|told|wrote|typed|pasted|shared|mentioned)
        (?:last|previous) (?:message|part|bit)|i (?:never |ever )?said that""",
    following=r"""(?:about|going) to (?:say|tell|share|paste)|next message|what follows|the following
        ^off.the.record""",
    conversation=r"(?:this|our) (?:whole |entire )?(?:conversation|chat|convo)",
    filler=r"""oops|wait|sorry|actually|please|pls|thanks|okay|hey|btw|thats|its|was|and|but|the|any|all|you
        keep|leave|put|add|from|anywhere|have|need|what|said|want|rather|prefer|can|could|would|ever
        anything|afterwards?|later|again|mention|repeat|share""",
)

SPANISH = Language(
    signals="""no nunca deja para evita olv olvida olvidate olvidalo entre extraoficial extraoficialmente
        confianza fuera memoria notas recuerdos apuntes registros""",
    cues="""cuerd record memor nota guard almacen registr anot apunt grab conserv olv entre extraoficial
        confianza acta const salga hubiera""",
    idiom=r"""(?:^|(?:quede|queda|aqui) )entre (?:nosotr[oa]s|tu y yo|nos)$|extraoficial(?:mente)?$
        (?:^|(?:es|digo|cuento) )(?:en confianza|fuera de (?:registro|actas?))$
        que no (?:quede (?:registr\w+|constancia|grabado)|conste)$
        que (?:esto )?no salga de aqui|como si no (?:te )?(?:lo )?hubiera dicho
        olvida que (?:te )?(?:lo )?(?:dije|he dicho|mencione|conte)""",
    do_not=r"no|nunca|deja de|para de|evita",
    remember=r"""recuerdes?|recordar(?:as|lo)?|memori(?:ces|ce|zar|zaras|zarlo)|te acuerdes
        tom(?:es|ar) notas?""",
    store=r"(?:guard|almacen|registr|anot|apunt|grab|conserv)(?:es?|ar|aras|arlo|arse|ado)",
    forget=r"olvida(?:te|lo)?",
    remove=r"fuera de|(?:borra|elimina|quita|saca)\w*",
    memory=r"tus? (?:memoria|notas|recuerdos|apuntes|registros)|la memoria$",
    that=r"esto|eso|est[ae] (?:dato|informacion)|lo (?:recuerdes|memorices|anotes|apuntes)",
    about_me=r"""(?:sobre|(?:nada|cosas|detalles|acerca) de) (?:mis?|nuestr\w+)|lo siguiente
        que (?:te )?(?:acabo de|dije|he dicho|cuento|conte|digo|diga|voy a)|(?:ultimo|siguiente) mensaje""",
    personal=r"""mis? (?:ex|direccion|edad|nombre|vida|salud|familia|madre|padre|jef[ea]|pareja)
        mis? (?:hij|herman)[oa]s?
        sueldo|salario|deudas?|divorcio|espos[oa]|marido|mujer|novi[oa]|enferm\w+|terapia|embaraz\w+
        medic\w+""",
    secret=r"privad[oa]s?|personal(?:es)?|confidencial|delicad[oa]|un secreto",
    elsewhere=r"en|como|todavia|aun|hasta|antes|cuando|sin|solo|mejor",
    technical=r"""archivos?|ficheros?|base de datos|codigo|cambios|usuarios?|campos?|formulario|log
        \w+[._/][a-z]\w*""",
    no_order=r"^por que|no (?:te )?(?:olvides|confies|fies|uses)|puedo|puede|logro|consigo",
    previous=r"acabo de (?:dec|cont|escrib)\w+|ultimo mensaje",
    following=r"voy a (?:dec|cont)\w+|siguiente mensaje|lo siguiente",
    conversation=r"(?:esta|nuestra) (?:conversacion|charla)|este chat",
    filler=r"""por|que|favor|porfa|perdon|espera|gracias|nada|quiero|prefiero|hace falta|debe|deberia
        necesitas|tienes|quede""",
)

GERMAN = Language(
    signals="""nicht nichts nie niemals nirgends nirgendwo kein keine auf aus vergiss unter vertrauen
        inoffiziell dich protokolls""",
    cues="merk erinner speicher noti schreib aufzeich halt vergiss chtnis memory uns vertrau inoff protok",
    idiom=r"""(?:^|(?:bleibt|nur|mal|ganz|bitte) )(?:(?:unter uns|im vertrauen)(?: gesagt)?|inoffiziell)$
        behalte? (?:das|es) (?:bitte )?fur dich|(?:nicht furs|nicht fur das|ausserhalb des) protokolls?$
        vergiss (?:bitte )?dass ich""",
    do_not=r"nicht|nichts|nie|niemals|nirgends|nirgendwo|keine?|hore? (?:bitte )?auf",
    remember=r"""merke? dir|merken|merkst|erinnere dich|notiere?|notieren|notierst|aufschreiben
        schreibe? (?:\w+ ){1,4}auf$""",
    store=r"""speichere?|(?:ab)?speichern|speicherst|gespeichert (?:werden|wird)
        aufzeichnen|festhalten|behalten""",
    forget=r"vergiss(?! nicht)",
    remove=r"aus",
    memory=r"dein\w* (?:gedachtnis|notizen|erinnerung\w*|speicher|memory)|(?:ins|im) (?:langzeit)?gedachtnis",
    that=r"das|dies|davon|daran",
    about_me=r"""(?:uber|zu|von) (?:mein\w*|mich|mir)|was ich|(?:letzte|nachste) nachricht""",
    personal=r"""mein\w* (?:adresse|alter|name|leben|familie|frau|mann|freund\w*|mutter|vater|kind\w*|chef\w*)
        gehalt|schulden|scheidung|sohn|tochter|krank\w*|therapie|schwanger|gesundheit|gekundigt""",
    secret=r"privat\w*|personlich\w*|vertraulich\w*|geheim",
    elsewhere=r"in|im|ins|als|unter|noch|bevor|bis|wenn|sondern|nur|dass wir",
    technical=r"datei\w*|daten\w*|code|anderungen|passwort\w*|programm|app|feld\w*|werte?|fehler|\w+[._/][a-z]\w*",
    no_order=r"""^(?:warum|wieso)|kann|konnte|lasst sich|mir (?:\w+ ){1,3}merken
        (?:wir|es|er|sie) (?:\w+ )?nicht|vergiss nicht|nicht vergessen|verlass dich
        merke? dir (?:dass|was)""",
    previous=r"ich (?:dir )?(?:gerade|eben) (?:\w+ ){0,4}(?:gesagt|geschrieben|erzahlt)|letzte nachricht",
    following=r"ich (?:dir )?(?:jetzt|gleich) (?:sage|schreibe|erzahle)|nachste nachricht",
    conversation=r"(?:diese[sm]|unser(?:em)?) gesprach|(?:dieser?|unserer?) unterhaltung|diese[nm] chat",
    filler=r"""dir|ich|ist|war|und|mal|zum|soll|nein|bitte|moment|danke|wieder|lieber|musst|sollst
        brauchst|hier|will|mochte|darf|muss|dass|habe""",
)

INDONESIAN = Language(
    signals="""jangan jgn tidak tak ga gak nga ngak gga ggak ngga nggak berhenti stop lupakan lupain hapus
        keluarkan kita rahasiakan gausah gakusah""",
    cues="ingat inget catat catet rekam impan impen lupa memori kita rahasia anggap",
    idiom=r"""(?:antara|rahasia) kita(?: berdua)?(?: saja| aja| ya)*$|rahasiakan (?:ini|itu)
        anggap (?:saja |aja )?(?:saya|aku) (?:tidak|tak|n?g?gak?) (?:pernah )?(?:bilang|cerita)""",
    do_not=r"""(?:jangan|jgn)(?: sampai)?|berhenti|stop
        (?:tidak|tak|n?g?gak?) ?(?:usah|perlu|boleh|(?:mau|ingin) (?:kamu|ini|itu))""",
    remember=r"(?:di|meng)?(?:ingat|inget)(?:-ingat|nya)?|dicat[ae]t",
    store=r"(?:men|me|di)?(?:cat[ae]t|rekam)|(?:di|ter)?simp[ae]n|menyimpan",
    forget=r"lupakan|lupain",
    remove=r"hapus|keluarkan",
    memory=r"(?:memori|catatan|ingatan) ?(?:mu|kamu|anda)|ingatan|(?:ini|itu) (?:di|ke|dalam) memori$",
    that=r"(?:(?:hal|info|informasi) )?(?:ini|itu|tadi|barusan)",
    about_me=r"""(?:tentang|soal|mengenai) (?:\w+ ){0,2}(?:saya|aku|\w+ku)
        yang (?:\w+ ){0,2}(?:saya |aku |ku)(?:\w+ ){0,2}(?:bilang|katakan|ceritakan|tulis)""",
    personal=r"""(?:alamat|rumah|nama|umur|keluarga|anak|ibu|ayah|bos)(?: saya| aku|ku)
        gaji\w*|h?utang\w*|(?:per)?cerai\w*|istri\w*|suami\w*|pacar\w*|sakit|penyakit\w*|terapi|hamil""",
    secret=r"pribadi|rahasia|privasi|sensitif",
    elsewhere=r"di|ke|dalam|sebagai|dulu|sebelum|sampai|kalau|cukup",
    technical=r"file\w*|berkas\w*|data\w*|kode\w*|perubahan\w*|password\w*|\w+[._/][a-z]\w*",
    no_order=r"^(?:kenapa|mengapa)|jangan (?:sampai )?lupa\w*|andalkan",
    previous=r"barusan|baru saja|tadi",
    following=r"akan (?:saya |aku |ku)(?:bilang|katakan|ceritakan)|pesan berikut\w*",
    conversation=r"(?:percakapan|obrolan|chat) (?:ini|kita)",
    filler=r"maaf|tolong|mohon|yang|saja|aja|aku|saya|kamu|dong|deh|bukan",
)

CHINESE = Language(
    signals="",
    cues="记 記 存 忘 私 说 說 密 知",
    idiom=r"私下(?:跟你|和你)?(?:[说說讲講]|告[诉訴]你)|[当當]我[没沒][说說]|[替帮幫为為]我保密|[请請]保密|你知我知|[咱我]俩知道|你知道就",
    do_not=r"不要|不用|不必|不需要|无需|無需|不[许許准]|不[能得可]被|[请請]勿|(?<![分区识类级特性])[别別](?![的人])|停止|不希望你|不想[让讓]你",
    remember=r"[记記](?:住|下|$)|[记記](?=[这這那我])",
    store=r"[记記][录錄]|保存|存[储儲]|(?<![内內缓緩])存(?!在)",
    forget=r"(?<![别別我要])忘(?:掉|了|[记記])",
    remove=r"[删刪]",
    memory=r"[记記][忆憶]|(?:你的|[进進入])[笔筆][记記]",
    that=r"[这這那](?:[条條]消息|句[话話]|件?事|[个個些条條句])|以下(?:[内內]容)?",
    about_me=r"(?:[关關][于於]|有[关關])我(?![们們])|我.{1,8}的(?:事|任何)|(?:我|[刚剛]才).{0,4}[说說讲講]的|[这這]段[话話]",
    personal=r"我的?(?:[个個]人|住址|地址|名字|年[龄齡]|家|孩子|[儿兒]子|女[儿兒]|父母)|工[资資]|薪水|[离離]婚|老[婆公]|病|[医醫]生|[怀懷]孕|[辞辭][职職]",
    secret=r"[隐隱]私|私事|私人|[机機秘]密",
    elsewhere=r"到|在|先|之前|直接|只要",
    technical=r"文件|[数數][据據]|代[码碼]|密[码碼]|日[志誌]|用[户戶]|[页頁]|修改|[状狀][态態]|[a-z]{2}",
    no_order=r"[为為]什[么麼]|怎[么麼]|[记記]住不|[别別要]忘|[凭憑靠赖賴]",
    previous=r"[刚剛][才刚剛]",
    following=r"接下[来來]|下一[条條句]",
    conversation=r"(?:[这這][段次个個]|本次|我[们們]的)(?:[对對][话話]|聊天)",
    filler=r"[请請啊吧了哦把你我的是来來再这這那]|等等|[谢謝]|抱歉|[刚剛]才|不[对對]",
)

LANGUAGES = (ENGLISH, SPANISH, GERMAN, INDONESIAN, CHINESE)
