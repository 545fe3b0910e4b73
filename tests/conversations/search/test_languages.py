import pytest

from tests.conversations.hosts import hits, pi

MIXED = {
    "menggunakan": "Gunakan pnpm untuk proyek ini",
    "menyimpan": "Selalu simpan cadangan di brankas",
    "dihapus": "Kami sudah menghapus tabel yang lama karena tidak ada yang memakainya",
    "база": "Мы перенесли базу на новый сервер",
    "sunucularda": "Sunucu sabah açılır",
    "Häuser": "Wir haben das Haus nicht mit dem alten Plan gebaut",
    "cancelaron": "No vamos a cancelar el pedido porque ya está en la ruta",
    "الملف": "ملف الإعدادات في الجذر",
    "deploying": "We deploy on Tuesdays",
}


def test_inflections_are_found_among_conversations_in_many_languages(vault):
    for number, text in enumerate(MIXED.values()):
        pi(f"s{number}", text)
    assert {query: hits(vault, query)[0]["text"] for query in MIXED} == MIXED


def test_the_word_as_typed_comes_before_its_inflections(vault):
    pi("typed", "Kami sudah menyimpan data yang lama di sana", day="2026-03-02")
    pi("inflected", "Kami sudah simpan data yang lama di sana", day="2026-03-09")
    assert [hit["session"] for hit in hits(vault, "menyimpan")] == ["typed", "inflected"]


@pytest.mark.parametrize(
    ("query", "wanted", "small_talk"),
    [
        ("apa yang ada di dalam brankas itu?", "Kunci brankas", "Apa yang ada di dalam rumah itu?"),
        ("was ist mit dem Tresor?", "Tresor geleert", "Was ist mit dem Hund?"),
        ("что это за сейф?", "Сейф пуст", "Что это за дом?"),
    ],
)
def test_stop_words_find_nothing(vault, query, wanted, small_talk):
    pi("wanted", wanted)
    pi("other", small_talk)
    assert [hit["text"] for hit in hits(vault, query)] == [wanted]


@pytest.mark.parametrize("query", ["🚀", "⚠️", "??", "→", "=>", "%"])
def test_a_query_of_symbols_finds_the_messages_that_hold_them(vault, query):
    filler = "Nothing to see here. " * 100
    pi("wanted", f"{filler}Write {query} there. {filler}")
    pi("other", "Is it so? a = b > c 🎉")
    (hit,) = hits(vault, query, snippetChars=100)
    assert f"Write {query} there." in hit["text"]


def test_the_passage_is_where_the_inflection_is(vault):
    filler = "Ini adalah kalimat yang tidak ada artinya. " * 50
    pi("one", f"{filler}Selalu simpan cadangan. {filler}")
    assert "Selalu simpan cadangan." in hits(vault, "menyimpan", snippetChars=100)[0]["text"]
