"""Turns text into vectors with an ONNX sentence model. The only module that imports its runtime."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line
from vault_memory.search.embeddings.model_files import ModelFiles
from vault_memory.search.language.analysis import content_words

# Unless told before it starts, the runtime reports its use to its maker over the network.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

Vectors = NDArray[np.float32]

_MAX_TOKENS = 256
PASSAGE_CHARS = 600
_MAX_PASSAGES = 16


class EmbeddingModel:
    def __init__(self, files: ModelFiles) -> None:
        self.fingerprint = files.fingerprint
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # short texts gain little from more, and idle threads spin
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        try:
            tokenizer = Tokenizer.from_file(files.tokenizer)
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(files.network, options, ["CPUExecutionProvider"])
            self._start, self._end = self._tokenizer.encode("").ids
            _, self.width = self._states([]).shape
        except Exception as error:  # neither library has an error type of its own
            raise VaultError(
                f"Cannot use the model in {files.tokenizer.parent}: {one_line(str(error), 200)} "
                "Replace its files, or set semanticModel to another."
            ) from error

    def passages(self, text: str) -> Vectors:
        """Return a vector for each passage of a text, since one vector cannot represent many subjects."""
        passages = list(islice(_passages(text), _MAX_PASSAGES)) or [""]
        return unit(np.stack([self._states(self._tokens(passage)).mean(axis=0) for passage in passages]))

    def query(self, words: Sequence[tuple[str, float]]) -> tuple[Vectors, Vectors]:
        """Return the plain vector of some words, and one in which each word counts by its weight."""
        tokens = [(token, weight) for word, weight in words[:_MAX_TOKENS] for token in self._tokens(word)]
        states = self._states([token for token, _ in tokens])
        weights = np.array([weight for _, weight in tokens[:_MAX_TOKENS]], np.float32)
        return unit(states.mean(axis=0)), unit(weights @ states[1:-1])

    def understands(self, text: str) -> bool:
        """Return whether the model knows half of the words. It embeds all noise and foreign text alike."""
        words = [word for word in re.findall(r"\w+", text[:PASSAGE_CHARS]) if content_words(word)]
        return 2 * sum(map(self._knows, words)) >= len(words) > 0

    def _knows(self, word: str) -> bool:
        """Count tokens, since an unknown word splits into many. Bytes matter in scripts with short words."""
        pieces = len(self._tokens(word))
        return pieces == 1 or len(word) >= 3 * pieces or len(word.encode()) >= 4 * pieces

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids

    def _states(self, tokens: list[int]) -> Vectors:
        """Return a row for each token and both ends. Batches are avoided: quantising mixes their texts."""
        ids = np.array([[self._start, *tokens[:_MAX_TOKENS], self._end]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        wanted = {one.name: inputs[one.name] for one in self._session.get_inputs()}
        return np.asarray(self._session.run(None, wanted)[0][0], np.float32)


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled


def _passages(text: str) -> Iterator[str]:
    """Yield paragraphs, with the long ones cut at a space and the short ones joined to the next."""
    cut = re.compile(rf".{{1,{PASSAGE_CHARS}}}(?:\s|\Z)|.{{{PASSAGE_CHARS}}}", re.DOTALL)
    paragraphs = re.split(r"\n\s*\n", text[: _MAX_PASSAGES * PASSAGE_CHARS])
    passage = ""
    for piece in chain.from_iterable(map(cut.findall, paragraphs)):
        passage = f"{passage} {piece}"
        if len(passage) >= PASSAGE_CHARS // 4:
            yield passage
            passage = ""
    if passage:
        yield passage
