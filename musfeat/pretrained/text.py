"""Embeddings of texts of any length."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from musfeat.pretrained.folders import ModelFolder
from musfeat.pretrained.runtime import Window, in_batches, load, load_network, means, run

_LONGEST_WINDOW = 512
_WINDOWS_SORTED = 256
_WINDOWS_AT_ONCE = 16
_LENGTHS_ALIKE = 16
# A long text is given to the tokenizer in pieces that end between words.
_PASSAGE = re.compile(r".{1,50000}\S{0,100}", re.DOTALL)


class TextEncoder:
    def __init__(self, folder: ModelFolder) -> None:
        self._network = load_network("AutoModel", folder)
        self._tokenizer = load("AutoTokenizer", folder, padding_side="right")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        # Models for sentences say what length and what pooling they were trained with.
        trained = folder.settings("sentence_bert_config.json").get("max_seq_length")
        self._window = trained or min(self._tokenizer.model_max_length, _LONGEST_WINDOW)
        pooling = folder.settings("1_Pooling/config.json")
        self._takes_first_token = bool(pooling.get("pooling_mode_cls_token"))

    def __call__(self, texts: Sequence[str]) -> list[np.ndarray | None]:
        """The mean embedding of each text's windows, or None for a text without any token."""
        return means(self._batches(self._windows(texts)), self._pooled, len(texts))

    def _windows(self, texts: Sequence[str]) -> Iterator[Window]:
        for number, text in enumerate(texts):
            for passage in _PASSAGE.finditer(text):
                encoded = self._tokenizer(
                    passage[0],
                    max_length=self._window,
                    truncation=True,
                    return_overflowing_tokens=True,
                )
                yield from (Window(number, ids, len(ids)) for ids in encoded["input_ids"] if ids)

    def _batches(self, windows: Iterator[Window]) -> Iterator[list[Window]]:
        """Windows of nearly one length go together, since padding takes as long as words."""
        while some := sorted(islice(windows, _WINDOWS_SORTED), key=lambda window: window.size):
            yield from in_batches(some, _WINDOWS_AT_ONCE, lambda each: each.size // _LENGTHS_ALIKE)

    def _pooled(self, batch: list[Window]) -> np.ndarray:
        tokens = {"input_ids": [window.content for window in batch]}
        states = run(self._network, self._tokenizer.pad(tokens, return_tensors="pt"))
        if self._takes_first_token:
            return states[:, 0]
        return np.array([own[: each.size].mean(0) for own, each in zip(states, batch, strict=True)])
