"""The stop words of each language that Snowball covers: articles, pronouns, prepositions and auxiliaries.

Published lists for most of these languages also hold everyday nouns and verbs, which a search needs.
"""

from vault_memory.search.language.english import STOP_WORDS

# Whoosh ships Snowball's own lists for these languages. The lists below only add to those.
_IN_WHOOSH = {
    "danish": "da",
    "dutch": "nl",
    "finnish": "fi",
    "french": "fr",
    "german": "de",
    "hungarian": "hu",
    "italian": "it",
    "norwegian": "no",
    "portuguese": "pt",
    "russian": "ru",
    "spanish": "es",
    "swedish": "sv",
    "turkish": "tr",
}

_LISTS = {
    "arabic": """
        في من إلى على عن مع هذا هذه ذلك تلك هؤلاء الذي التي الذين ما ماذا لماذا كيف متى أين هل أي كم هو هي
        هم هن هما أنا أنت أنتم نحن و أو ثم لكن بل إن أن إذا لو لا لم لن ليس قد لقد كان كانت يكون تكون سوف
        كل بعض غير بين عند بعد قبل حتى منذ هنا هناك أيضا فقط جدا له لها لهم لي لنا به بها فيه فيها منه
        عليه كما لأن وهو وهي وفي ومن يجب يمكن نعم
    """,
    "armenian": """
        և եւ ու է են եմ ես ենք եք էր էին էի չէ չի չեն այս այդ այն սա դա նա նրա նրան նրանք նրանց մենք դու
        դուք իմ քո մեր ձեր իր ինձ քեզ մեզ որ որը որոնք ով ինչ ինչու ինչպես որտեղ երբ բայց կամ իսկ եթե թե
        նաև էլ մի ոչ այո համար հետ մեջ վրա մասին հետո առաջ ըստ շատ միայն արդեն այստեղ պետք կա ամեն բոլոր
    """,
    "basque": """
        eta edo baina ez bai da dira dago daude zen ziren du dute dut dugu duzu ditu dituzte naiz gara
        zara izan egon bat batzuk hau hori hura hauek horiek haiek honek horrek ni zu gu zuek bera nik zuk
        guk nire zure gure bere zer zein nor non noiz nola zergatik zenbat ere oso hemen hor han orain
        gero behar ahal baino bezala gabe arte buruz beraz al mesedez dena
    """,
    "catalan": """
        el la els les un una uns unes de del dels al als a amb en per pel pels sense sobre entre fins des
        cap i o però ni que què qui com quan on quin quina perquè si sí no jo tu ell ella nosaltres
        vosaltres ells elles em et es ens us li ho hi se meu meva teu seu seva seus nostre aquest aquesta
        aquests aquestes aquell això allò és són era ser està estan ha han he hem va van pot molt més
        també ja tot tots aquí
    """,
    "czech": """
        a i ale nebo ani že aby když jestli pokud protože než jako jak co kdo kde kdy proč který která
        které jaký v ve na do z ze s se si k ke o od po pro při u za před mezi bez nad pod přes já ty on
        ona ono my vy oni mi mě mu ho jí nám nás vám je jsou jsem jsi jsme jste byl byla bylo byly být
        bude by bych není ne ano ten ta to ty tento tato toto toho tom můj jeho její náš svůj také taky už
        jen ještě tak tady tam má mám může prosím
    """,
    "danish": "hvordan hvorfor hvornår hvem hvilken hvilke kan må så bare lige ja nej",
    "dutch": "waar waarom wanneer welke welk we wij jij jullie onze zullen moeten mag even nee wel",
    "esperanto": """
        la kaj aŭ sed ke se ĉar ĉu ne jes de da al el en sur sub kun sen por per pri pro post antaŭ inter
        ĉe ĝis dum mi vi li ŝi ĝi ni ili oni si min vin ĝin mia via lia ŝia ĝia nia ilia sia estas estis
        estos esti havas povas devas tio tion tiu tiuj tie tiam tiel kio kion kiu kiuj kie kiam kiel kial
        ĉi ĉio ĉiu ankaŭ nur jam tre pli ol nun
    """,
    "estonian": """
        ja ning või aga kuid et kui sest kas ei jah on oli olen oled oleme olla olnud pole ma mina sa sina
        ta tema me meie te teie nad nemad minu sinu mul mulle oma see selle seda sellest need nende neid
        too mis mida mille kes kus kuhu millal kuidas miks milline ka veel juba ainult väga nii siis siin
        seal nüüd kõik koos ilma enne pärast üle jaoks kohta nagu saab peab palun
    """,
    "finnish": "miten kuinka milloin voi voiko onko pitää myös vain jo vielä kyllä sitten",
    "french": """
        les ils elles cet cette quoi quel quelle quels quelles comment pourquoi quand où dont est être
        avoir peut faut si plus très aussi tout tous donc car ça cela ici là sans sous chez entre oui
    """,
    "german": """
        wer wen wem wann warum wieso wofür womit darf müssen sollen kannst beim bitte mal schon ja nein
    """,
    "greek": """
        ο η το οι τα του της των τον την τη τους τις ένα ένας μια μία και κι ή αλλά όμως αν ότι πως που ως
        όταν γιατί να θα δεν δε μη μην σε στο στη στην στον στα στους στις από για με χωρίς προς μετά πριν
        κατά είναι ήταν είμαι έχει έχω έχουν εγώ εσύ εμείς εσείς μου σου μας σας αυτό αυτός αυτή αυτά
        αυτοί εκείνο τι ποιος ποια ποιο πότε εδώ εκεί πολύ πιο μόνο επίσης τώρα πρέπει μπορεί ναι όχι
    """,
    "hindi": """
        का की के को में से पर तक ने और या लेकिन कि तो भी ही नहीं न हाँ है हैं हूँ हो था थी थे होगा होता
        होती होना यह ये वह वे इस उस इन उन इसे उसे इसका इसके इसकी उसका उसके मैं मुझे मेरा मेरी मेरे हम हमें
        हमारा तुम आप अपना अपने अपनी जो जब तब अब क्या क्यों कैसे कब कहाँ कौन यहाँ वहाँ कुछ कोई सब एक लिए
        साथ बाद पहले अगर कर करें करना रहा रही रहे गया सकता सकते चाहिए बहुत कृपया
    """,
    "hungarian": "hol ha is te ti ő ők őt mik melyik előtt először után csak kérlek",
    "indonesian": """
        yang dan atau tetapi tapi namun serta di ke dari pada kepada untuk bagi dengan oleh dalam tentang
        sebagai seperti antara tanpa hingga sampai sejak selama setelah sebelum ketika saat jika kalau
        bila karena agar supaya sehingga bahwa maka lalu kemudian ini itu tersebut sini situ sana begitu
        begini saya aku kamu anda kami kita dia ia mereka nya apa apakah siapa mana kapan mengapa kenapa
        bagaimana berapa adalah ialah merupakan ada akan sudah telah sedang masih belum bisa dapat harus
        boleh mau perlu tidak tak bukan jangan juga pun saja hanya lagi sangat lebih paling semua setiap
        para sebuah suatu secara jadi ya lah kah tolong mohon silakan sekarang tadi nanti dulu yg dgn utk
        tdk gak nggak enggak ga aja udah dong sih deh kok nih tuh kan gimana gitu kalo gue
    """,
    "irish": """
        an na agus nó ach is ní níl níor nach ná go gur tá bhí beidh bhfuil raibh ba ag ar as chuig de do
        faoi i in le ó roimh thar trí um gan idir sa san den don leis ón mé tú sé sí muid sinn sibh siad é
        í iad mo ár bhur a seo sin siúd cad cé cén conas cá cathain mar má dá nuair freisin anseo ansin
        anois gach aon agam agat aige air liom leat féin
    """,
    "italian": """
        cosa quando qual quali può posso devo essere già molto solo qui questo ora poi sì senza dopo
    """,
    "lithuanian": """
        ir ar arba bet o tačiau kad jei jeigu nes kai kaip kas ką kur kada kodėl koks kuris kuri kurie į
        iš su be ant po prie per apie nuo iki už dėl tarp prieš aš tu jis ji mes jūs jie jos man mane tau
        mano tavo jo jų mūsų jūsų savo tai tas ta šis ši šie tą to yra buvo bus būti esu nėra ne taip jau
        dar tik labai čia ten dabar pat gali reikia turi visi prašau
    """,
    "nepali": """
        र वा तर पनि नै त को का की मा ले लाई बाट सँग लागि सम्म देखि छ छन् छु छौं छैन हो होइन हुन् थियो थिए
        हुन्छ हुने भयो भएको भने यो त्यो यी ती यस त्यस यसको म मेरो मलाई हामी हाम्रो तिमी तपाईं उनी उ आफ्नो
        के किन कसरी कहाँ कहिले कुन जुन जो यहाँ त्यहाँ अब अहिले सबै केही कुनै एक धेरै यदि अनि पछि अघि गर्न
        कृपया
    """,
    "norwegian": "hvor bør må nei",
    "persian": """
        و یا اما ولی که را به از در با بر برای تا بی بدون روی این آن اینها آنها همین من تو او ما شما ایشان
        خود است هست نیست بود هستند هستم باشد شد شده شود می نمی ها های یک هر همه هم نیز فقط خیلی اگر چون پس
        چه چی چرا چطور چگونه کجا کی کدام آیا اینجا آنجا باید دارد کرد کند کن بله نه لطفا
    """,
    "polish": """
        i a oraz lub albo ale czy że żeby aby bo jeśli gdy kiedy jak co kto gdzie dlaczego który która
        które jaki jaka jakie w we na do z ze o od po za przez dla przy bez pod nad przed między u ja ty
        on ona ono my wy oni mi mnie go mu jej jego ich nam nas się sobie mój nasz swój to ten ta te tego
        tej tym jest są był była było być będzie jestem ma mam może można trzeba nie tak już jeszcze tylko
        też także bardzo tu tam teraz proszę
    """,
    "portuguese": """
        é ser onde porque quê quais pode deve sobre aqui agora então sim todo todos tudo uns umas
    """,
    "romanian": """
        și şi sau dar iar ci că ca să dacă când cum unde ce cine care de la în pe cu din pentru prin fără
        despre după până între sub peste un o unei unui al ale lui eu tu el ea noi voi ei ele mă te se ne
        îmi își îl le meu mea său nostru acest această acesta aceasta asta aceste acel este e sunt era
        fost fi am ai are au va vor poate trebuie nu da mai foarte doar deja aici acolo acum tot toate
    """,
    "russian": """
        это эта этих этим эту тех те который которая которое которые которую которой которого которых которым
        какие какое почему сколько очень также нужно пожалуйста наш наша наше наши ваш свой мои
    """,
    "serbian": """
        i a ili ali pa da ako jer kad kada kao kako šta što ko gde gdje zašto koji koja koje u na sa s od
        do iz za po o pri bez kod pre posle ja ti on ona ono mi vi oni me ga mu ih nam se moj naš svoj taj
        ta to ovaj ova ovo je su sam si smo ste bio bila bilo biti će bi nije ne li ima može treba već još
        samo vrlo ovde tamo sada sve molim и а или али па да ако јер кад када као како шта што ко где
        зашто који која које у на са с од до из за по о при без код пре после ја ти он она оно ми ви они
        ме га му их нам се мој наш свој тај та то овај ова ово је су сам си смо сте био била било бити ће
        би није не ли има може треба већ још само врло овде тамо сада све молим
    """,
    "sesotho": """
        le la ho ha ka ke ba bo di li e o a re se sa tsa tse ya ea wa oa na ne mme empa kapa hore hobane
        haeba ena eo sena seo tsena bona yena nna wena rona lona hae hao eng mang kae neng jwang joang
        hobaneng moo mona teng tla bile feela hape haholo kaofela
    """,
    "spanish": "cómo cuál cuáles cuándo dónde quién ser puede puedo debe hacer aquí ahora así si solo cada",
    "swedish": "ska måste får också bara redan ja nej",
    "tamil": """
        ஒரு மற்றும் அல்லது ஆனால் என்று என என்ற இந்த அந்த எந்த இது அது எது இவை அவை இதை அதை இதன் அதன் நான்
        நீ நீங்கள் நாம் நாங்கள் அவர் அவன் அவள் அவர்கள் என் எனது உங்கள் எனக்கு என்ன ஏன் எப்படி எங்கே
        எப்போது யார் இங்கே அங்கே இப்போது உள்ள உள்ளது இருந்து இருக்கிறது இருக்கும் ஆகும் இல்லை ஆம் வேண்டும்
        முடியும் போது பின்னர் முன் மேலும் மட்டும் மிகவும் கூட தான் போன்ற பற்றி மூலம் எல்லாம் சில பல
    """,
    "turkish": """
        bir ben sen onlar benim senin onun bizim bana bunu bunun buna şunu onu bunlar mi hangi nedir
        burada orada var yok değil olan olarak kadar sonra önce şimdi sadece ancak fakat evet hayır lütfen
        fazla göre bile hâlâ yine zaten böyle şöyle öyle tamam
    """,
    "yiddish": """
        דער די דאָס דעם אַ אַן און אָדער אָבער אַז אויב ווײַל ווען ווי וואָס ווער וווּ וואו פֿאַרוואָס אין
        אויף מיט פֿון צו פֿאַר בײַ נאָך אָן איך דו ער זי עס מיר איר זיי זיך מיך מײַן דײַן זײַן איז זענען
        זײַנען בין געווען האָט האָבן האָב וועט קען ניט נישט יאָ אויך נאָר שוין דאָ דאָרט איצט זייער אַלע
    """,
}


def by_language() -> dict[str, frozenset[str]]:
    """Return the stop words as written, under Snowball's name for each language."""
    from whoosh.lang.stopwords import stoplists  # a command that searches nothing skips Whoosh

    lists = {language: frozenset(words.split()) for language, words in _LISTS.items()}
    extended = {language: lists[language] | stoplists[code] for language, code in _IN_WHOOSH.items()}
    return {"english": STOP_WORDS} | lists | extended
