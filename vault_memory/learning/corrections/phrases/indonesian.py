"""Corrections in Indonesian, formal and colloquial."""

from vault_memory.learning.corrections.phrases import Phrases

_I = "(?:saya|aku|gue|gua|gw)"
_YOU = "(?:kamu|anda|kau|lu|lo)"
_NOT = "(?:tidak|tak|nggak|ngga|enggak|gak|ga)"
_ALREADY = "(?:sudah|udah|dah|tadi|kan)"

PHRASES = Phrases(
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
