"""Embeddings and classes of recordings of any length."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from musfeat.pretrained.folders import ModelFolder
from musfeat.pretrained.runtime import Window, in_batches, load, load_network, means, run
from musfeat.recording import RATE, Recording, is_audible

_USUAL_SECONDS = 10
_WINDOWS_AT_ONCE = 4
_SPECTROGRAM_FRAMES_PER_SECOND = 100


class _SoundModel:
    def __init__(self, kind: str, folder: ModelFolder) -> None:
        self._network = load_network(kind, folder)
        self._extractor = load("AutoFeatureExtractor", folder)
        # Whisper pads every input to a fixed number of seconds, and AST to a number of frames.
        frames = getattr(self._extractor, "max_length", 0) or 0
        self._fixed_seconds = getattr(self._extractor, "chunk_length", None) or (
            frames / _SPECTROGRAM_FRAMES_PER_SECOND
        )

    def __call__(self, recordings: Sequence[Recording]) -> list[np.ndarray | None]:
        """The mean output for each recording's windows, or None if all of them are silent."""
        # Other models would hear padding as sound, so only windows of one length go together.
        batches = in_batches(
            self._windows(recordings), _WINDOWS_AT_ONCE, lambda w: self._fixed_seconds or w.size
        )
        return means(batches, self._outputs, len(recordings))

    def _windows(self, recordings: Sequence[Recording]) -> Iterator[Window]:
        import soxr

        for number, recording in enumerate(recordings):
            count = math.ceil(recording.seconds / (self._fixed_seconds or _USUAL_SECONDS))
            size = len(recording.samples) // count
            for start, stop in pairwise(range(0, count * size + 1, size)):
                if is_audible(samples := recording.samples.between(start, stop)):
                    signal = soxr.resample(samples[:, 0], RATE, self._extractor.sampling_rate)
                    yield Window(number, signal, size)

    def _run(self, batch: list[Window]) -> np.ndarray:
        signals, rate = [window.content for window in batch], self._extractor.sampling_rate
        return run(self._network, self._extractor(signals, sampling_rate=rate, return_tensors="pt"))

    def _outputs(self, batch: list[Window]) -> np.ndarray:
        raise NotImplementedError


class SoundEncoder(_SoundModel):
    def __init__(self, folder: ModelFolder) -> None:
        super().__init__("AutoModel", folder)
        # AST's states are patches of a picture, which are not in order of time.
        self._padded_seconds = getattr(self._extractor, "chunk_length", None)

    def _outputs(self, batch: list[Window]) -> np.ndarray:
        pooled = []
        for states, window in zip(self._run(batch), batch, strict=True):
            share = window.size / RATE / self._padded_seconds if self._padded_seconds else 1
            pooled.append(states[: math.ceil(share * len(states))].mean(axis=0))
        return np.array(pooled)


class SoundClassifier(_SoundModel):
    def __init__(self, folder: ModelFolder) -> None:
        super().__init__("AutoModelForAudioClassification", folder)
        self._gives_tags = folder.gives_tags

    def _outputs(self, batch: list[Window]) -> np.ndarray:
        scores = self._run(batch).astype(float)
        if self._gives_tags:
            return (1 + np.tanh(scores / 2)) / 2
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)
