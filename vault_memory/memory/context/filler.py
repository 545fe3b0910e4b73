"""The words that people use in any request, whatever it is about. They never recall a memory."""

import re
from functools import cache

from vault_memory.search.language import word_forms
from vault_memory.search.language.analysis import fold, words

ENGLISH = frozenset(
    words(
        """
        add after ahead always answer ask back bad before best better between carry change check code come
        continue create describe difference different each easy every example explain feel few file find fine
        first fix get give go good great hello help hey hi idea implement keep kind know last let like little
        long look lot make many maybe mean more most need never new next nice no not now off ok okay one only
        per please problem proceed put question quick really remind right run same say see seem set short show
        simple sorry sound start still stop sure take tell thank thing think time today try two understand
        under use want way well without work write yeah yes
        """
    )
)
"""English filler, as index terms."""

# The Stopwords ISO lists have verbs such as "use", so they suit filler but are too broad for a search.
_LATIN_CODES = {
    "basque": "eu", "catalan": "ca", "czech": "cs", "danish": "da", "dutch": "nl", "esperanto": "eo",
    "estonian": "et", "finnish": "fi", "french": "fr", "german": "de", "hungarian": "hu", "indonesian": "id",
    "irish": "ga", "italian": "it", "lithuanian": "lt", "norwegian": "no", "polish": "pl", "portuguese": "pt",
    "romanian": "ro", "serbian": "hr", "sesotho": "st", "spanish": "es", "swedish": "sv", "turkish": "tr",
}  # fmt: skip
_OTHER_CODES = ("ar", "el", "fa", "hi", "hy", "ru", "uk", "zh")
_PARTICLE = re.compile(r"(?<=...)(?:nya|kah|lah)$")
# Words for "please", "thanks" and "go on", which those lists leave out.
_COURTESY = """
    terima kasih makasih oke halo iya sip mantap bagus lanjut lanjutkan coba bantu bantuan selesai bitte danke
    merci plait favor favore gracias grazie obrigado obrigada alsjeblieft bedankt tack takk kiitos prosze
    dziekuje lutfen tesekkurler пожалуйста спасибо
"""


def is_foreign(spelling: str, languages: tuple[str, ...]) -> bool:
    """Return whether a folded word is filler in one of these Latin-script languages, or in its own script."""
    if spelling in _COURTESY.split():
        return True
    if not spelling.isascii():
        return word_forms.is_stop_word(spelling) or spelling in _iso_stop_words(_OTHER_CODES)
    return any(
        word_forms.is_stop_word(form, language) or form in _iso_stop_words((_LATIN_CODES[language],))
        for language in languages
        for form in ({spelling, _PARTICLE.sub("", spelling)} if language == "indonesian" else {spelling})
    )


@cache
def _iso_stop_words(codes: tuple[str, ...]) -> frozenset[str]:
    from stopwordsiso import stopwords  # it reads every list, which an English prompt does not need

    return frozenset(fold(" ".join(stopwords(codes))).casefold().split())
