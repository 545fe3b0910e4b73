"""Rules in Indonesian."""

from vault_memory.learning.corrections.rule_phrases import TOOLING, RulePhrases

_WORD = r"[^ ,]{1,40}"
_FEW = rf"(?:{_WORD} ){{0,3}}"
_USE = r"(?:pakai|pake|gunakan|menggunakan)(?:nya)?"
_DO = (
    rf"(?:{_USE}|(?!di|me)\w{{2,15}}kan|jalanin|tambahin|tulis|buat|bikin|cek|periksa|tanya|minta|jawab|"
    r"balas|"
    r"simpan|taruh|ikuti|baca|beri|kasih|tambah|commit|push|update|tes|test|format|konfirmasi)"
)
_NOT = r"(?:tidak|tak|nggak|gak|ga)"
_PROJECT = r"(?:proyek|projek|project|repo|tim) (?:ini|kita|kami)"
_WORK = (
    r"(?:pesan commit|commit message|commit|komentar|tes|test|nama \w{3,12}|dokumentasi|jawaban|kode|migrasi)"
)
_OCCASION = r"sebelum (?:commit|push|merge|deploy|menghapus)|(?:setiap|tiap) (?:kali|commit|selesai)"
_HENCEFORTH = r"(?:mulai (?:sekarang|saat ini)|ke ?depan(?:nya)?|lain kali(?! kita)|untuk seterusnya)"

PHRASES = RulePhrases(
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
