"""Corrections and rules in Indonesian, formal and colloquial."""

from vault_memory.learning.corrections.phrases import TOOLING, CorrectionPhrases, RulePhrases

_I = "(?:saya|aku|gue|gua|gw)"
_YOU = "(?:kamu|anda|kau|lu|lo)"
_NOT = "(?:tidak|tak|nggak|ngga|enggak|gak|ga)"
_ALREADY = "(?:sudah|udah|dah|tadi|kan)"

CORRECTIONS = CorrectionPhrases(
    cues="""
        bukan jangan tidak _tak_ _ngga enggak _gak_ _ga_ salah keliru kurang balik kamu _anda_ _kau_ _lu_
        _lo_ mu_ bilang kasih_tahu ingatkan minta maunya maksud berhenti _stop_ lain_kali malah suruh nyuruh
        terlalu kepanjangan duh_ _lho _loh _kok_ _eh_ tunggu lagi masih kenapa mengapa _kira harusnya
    """,
    strong=(
        r"^bukan (?:begitu|gitu|begini|gini|itu|yang (?:itu|ini)|seperti itu|kayak gitu|di situ)",
        rf"bukan (?:itu )?(?:yang {_I} (?:minta|maksud|mau)|maksud ?(?:{_I}|ku))",
        rf"(?:itu|ini|masih|{_YOU}|\w{{2,20}}mu) (?:masih )?(?:salah(?! satu)|keliru|{_NOT} benar|"
        rf"kurang tepat)",
        r"^(?:salah(?! satu)(?: \w{2,15})?|keliru|kurang tepat|terbalik|kebalik)(?=[,:;.!]|$)",
        rf"{_YOU} (?:lupa|malah|merusak|melewatkan|mengabaikan|ngarang|mengarang|(?:seharusnya|harusnya))",
        rf"{_YOU} [^.]{{0,50}}(?:yang salah|tanpa (?:izin|tanya|bertanya))|(?:seharusnya|harusnya) {_YOU}",
        rf"{_ALREADY} (?:{_I} |ku|di)(?:bilang|kasih tahu|ingatkan)|{_I} {_ALREADY} bilang",
        rf"^{_I} (?:bilang|minta|mintanya) [^.]{{0,60}}(?:bukan|jangan)|^maksud ?(?:{_I}|ku)",
        rf"{_I} {_NOT} (?:pernah )?(?:minta|suruh|nyuruh|menyuruh)",
        r"^jangan (?:pernah|begitu|gitu|diulang\w{0,3}|ulangi|asal|lakukan itu)",
        r"^jangan (?!lupa|khawatir|kuatir|sungkan|ragu|sampai)[^.]{1,80}(?:lagi|terus|tadi|"
        r"tanpa (?:tanya|izin))",
        r"^(?:berhenti|stop) (?:me|ng|pakai|pake)\w{0,15}|^lain kali(?! kita)|"
        r"^(?:kembalikan|balikin) [^.]{0,40}(?:semula|tadi)",
        r"^(?:(?:kita|kami|di sini) )?(?:pakai|pake|gunakan|namanya|harusnya|seharusnya) [^.,]{1,50},? bukan",
    ),
    rhetorical_questions=(
        rf"(?:kenapa|kok|mengapa) (?:{_YOU} (?:hapus|ubah|ganti|menghapus|mengubah)|"
        rf"(?:{_YOU} )?malah di\w{{2,15}})",
        rf"berapa kali (?:harus )?{_I} (?:harus )?bilang|siapa (?:yang )?(?:suruh|nyuruh)",
    ),
    doubts=(
        rf"(?:kenapa|kok|mengapa) (?:{_YOU}|malah|jadi|di\w{{3,15}})|{_YOU} (?:tadi|barusan|belum|{_NOT})|"
        r"malah|"
        rf"{_I} (?:kira|{_NOT} (?:mau|suka))|bukannya|maksudnya|(?:se)?harusnya",
        r"\A(?:bukan(?! masalah)|jangan(?! (?:lupa|khawatir|kuatir|sungkan|ragu)))|, bukan|kembalikan|"
        r"balikin|"
        r"salah(?! satu)|terlalu (?:rumit|ribet|panjang)",
    ),
    complaint_hints=(
        rf"{_YOU} (?:tadi|barusan|sudah|udah|belum|{_NOT}|hapus|ubah|ganti|pakai|pake|me\w{{3,15}})|"
        rf"(?:kode|jawaban|perubahan) ?(?:mu|kamu)",
        rf"terbalik|kebalik|terlalu \w{{2,15}}|kepanjangan|^(?:itu|ini) (?:bukan|{_NOT})|malah",
        r"\A(?:bukan(?! masalah)|aduh|duh|lho|loh|kok|eh|tunggu)",
        rf"{_I} (?:cuma |hanya |kan )?(?:minta|mintanya|maunya|bilang)|lagi.lagi|\w{{2,15}}nya masih",
        r"^jangan (?!lupa|khawatir|kuatir|sungkan|ragu|sampai)\w{2,20}",
    ),
    request_hints=(
        r"^(?:pakai|pake|gunakan|kembalikan|balikin|ganti|cukup|tapi|melainkan|yang)|, bukan|(?:saja|aja)$",
        r"salah(?! satu)|keliru",
        r"(?:kita|kami) (?:selalu )?(?:pakai|pake|menggunakan)|di (?:sini|proyek ini|repo ini)|selalu|harus|"
        r"harusnya|seharusnya",
    ),
    openers=rf"(?:bukan|{_NOT}|jangan|salah)(?= ?[,.!:;])",
    directives=r"pakai|pake|gunakan|ganti|ubah|hapus|taruh|simpan|tulis|pindahkan|jalankan|jangan|bukan|"
    r"harus|"
    r"harusnya|seharusnya|ada di|yang (?:benar|satunya)",
    fillers=r"eh|aduh|duh|lho|loh|wah|tapi|tolong|woi",
    harmless=(r"kalau|kalo|jika|apabila|apakah|mungkin|katanya|(?:dia|mereka|klien|user) bilang",),
    agreement=rf"terima kasih|makasih|{_NOT} (?:apa|usah|perlu|masalah)|"
    rf"(?:sudah|udah) (?:bagus|benar|cukup|oke|pas)|"
    r"lanjut\w{0,3}|belum|itu saja",
    praise=r"terima kasih|makasih|mantap|bagus|keren|sip|berhasil",
    apologies=rf"{_I} (?:yang )?(?:salah|keliru)|(?:salah|kesalahan) {_I}|salahku",
)

_WORD = r"[^ ,]{1,40}"
_FEW = rf"(?:{_WORD} ){{0,3}}"
_USE = r"(?:pakai|pake|gunakan|menggunakan)(?:nya)?"
_DO = (
    rf"(?:{_USE}|(?!di|me)\w{{2,15}}kan|jalanin|tambahin|tulis|buat|bikin|cek|periksa|tanya|minta|jawab|"
    r"balas|"
    r"simpan|taruh|ikuti|baca|beri|kasih|tambah|commit|push|update|tes|test|format|konfirmasi)"
)
_PROJECT = r"(?:proyek|projek|project|repo|tim) (?:ini|kita|kami)"
_WORK = (
    r"(?:pesan commit|commit message|commit|komentar|tes|test|nama \w{3,12}|dokumentasi|jawaban|kode|migrasi)"
)
_OCCASION = r"sebelum (?:commit|push|merge|deploy|menghapus)|(?:setiap|tiap) (?:kali|commit|selesai)"
_HENCEFORTH = r"(?:mulai (?:sekarang|saat ini)|ke ?depan(?:nya)?|lain kali(?! kita)|untuk seterusnya)"

RULES = RulePhrases(
    cues="""
        selalu jangan mulai depan lain_kali seterusnya pakai _pake gunakan lebih_suka berhenti _stop_ hindari
        harus wajib sebelum tiap_ jawab balas tulis _di_ bukan boleh dilarang usah biasakan
    """,
    standing=(
        rf"(?:(?:kamu |kita |kami )?(?:harus |wajib )?selalu|biasakan) {_DO} {_WORD}",
        rf"(?:jangan (?:pernah|sekali.kali)|dilarang) {_WORD} {_WORD}|{_HENCEFORTH},? {_WORD} {_WORD}",
        r"jangan [^,]{1,60} tanpa (?:izin|tanya|bertanya|konfirmasi|perintah|diminta)|"
        r"(?:setiap|tiap) kali kamu",
        rf"(?:(?:di sini|(?:di )?{_PROJECT}),? (?:kita |kami )?|kami |"
        rf"kita (?=[^,]{{1,40}}(?:, bukan|di sini|{_PROJECT})))"
        rf"(?:selalu |{_NOT} )?{_USE} {_WORD}",
        rf"(?:kita|kami) {_NOT} (?:pernah|boleh|{_USE}) {_WORD}|"
        rf"(?:saya|aku) lebih suka (?!yang){_WORD} {_WORD}",
    ),
    orders=(
        rf"jangan (?:{_USE}|(?:me)?[nt]ambah\w{{0,3}}|(?:me)?[nt]ulis|taruh|kasih|masukkan|sertakan|"
        rf"hardcode) {_WORD}",
        rf"jangan (?!lupa|sampai)[^.]{{1,80}}(?:setiap|tiap|manual|langsung|ke (?:main|master)|di {_WORK})",
        rf"(?:berhenti|stop|hindari) (?:me\w{{2,15}}|n\w{{3,15}}|{_USE}) {_WORD}",
        rf"{_USE} {_FEW}{_WORD}(?:,? (?:bukan|jangan|daripada)| untuk)|{_USE} {TOOLING}",
        rf"{_FEW}(?:{TOOLING},? bukan|{_WORD},? bukan {TOOLING})",
        rf"(?:semua )?{_WORK}(?:nya)? {_FEW}(?:harus|wajib|selalu|{_USE} bahasa)|"
        rf"tulis (?:semua )?{_WORK} (?:dalam|pakai|dengan)",
        rf"{_DO} [^,]{{0,60}}(?:{_OCCASION})|(?:{_OCCASION})[^,]{{0,30}},? {_DO}",
        r"(?:jawab|balas) (?:dalam|pakai|dengan) bahasa",
    ),
    facts=(rf"(?:{_WORD} ){{1,4}}(?:ada|disimpan|ditaruh) di (?:folder|_|\S{{0,40}}/)",),
    fillers=r"oke?|eh|aduh|tapi|dan|tolong|mohon|oh ya|makasih|penting(?=:)",
    requests=r"bisa(?:kah)?(?: kamu)?(?= (?:selalu|berhenti))",
    objections=rf"(?:bukan|{_NOT}|salah|jangan)(?= ?[,.!:;])|ingat(?: ya)?|"
    r"(?:kan )?(?:sudah|udah) (?:saya |aku |ku|di)bilang|(?:saya|aku) (?:sudah|udah) bilang",
    conditions=r"kalau|kalo|jika|saat|sebelum|setelah|setiap|untuk|di|mulai sekarang",
    tasks=r"sekarang|lanjut\w{0,3}|coba|makasih|terima kasih|(?:tolong )?perbaiki",
    references=r"(?<!proyek )(?<!projek )(?<!project )(?<!repo )(?<!tim )(?<!saat )ini|itu|tersebut|tadi|"
    r"(?:be)?gi[tn][ui]|di (?:situ|sana)|yang (?:lain|satunya|pertama|kedua|lama|baru)|opsi",
    one_off=r"(?<!mulai )sekarang|dulu(?! sebelum)|sementara|hari ini|besok|kali ini|nanti|mungkin",
    behaviour=r"tombol\w{0,3}|halaman\w{0,3}|layar|menu|kolom|pengguna|\w{0,2}tampil\w{0,3}|muncul|"
    r"\w{0,2}klik|"
    r"katanya",
    particular=r"(?!semua|pakai|pake|hanya|tanya|bertanya|punya)\w{2,20}nya|apa.?(?:apa|pun)|saja|aja|"
    r"\d{2,9}",
    habitual=rf"(?:di|untuk) (?:semua )?{_WORK}|setiap|tiap|manual|langsung ke|{_OCCASION}|bukan (?!yang)|"
    r"bahasa",
    reasons=r"karena|soalnya|sebelum|setelah|kalau|tanpa|dan",
)
