"""Snowball's English stemmer: in C, or in Python where PyStemmer has no wheel."""

try:
    import Stemmer
except ImportError:
    from importlib.metadata import version

    from snowballstemmer.english_stemmer import EnglishStemmer

    VERSION = version("snowballstemmer")

    def stem_word(word: str) -> str:
        return str(EnglishStemmer().stemWord(word))  # a stemmer has state, so threads cannot share one

else:
    VERSION = Stemmer.version()
    stem_word = Stemmer.Stemmer("english", 0).stemWord
