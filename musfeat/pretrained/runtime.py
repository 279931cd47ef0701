"""Loading a model with Transformers, and averaging its outputs over the windows of a piece."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.pretrained.folders import ModelFolder

# Parts that an embedding does not use, and that a model's files may therefore lack.
_UNUSED_PARTS = ("pooler.", "decoder.", "masked_spec_embed")


class Window(NamedTuple):
    """A stretch of a piece that is short enough for the model."""

    piece: int
    content: Any
    size: int
    """In tokens or samples. It is also the window's weight in the piece's mean."""


def load(kind: str, folder: ModelFolder, **options: Any) -> Any:
    """Call `from_pretrained` of one of Transformers' classes, offline and with no foreign code."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, kind).from_pretrained(
            folder.path, local_files_only=True, trust_remote_code=False, **options
        )
    except MemoryError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:160]
        if "trust_remote_code" in str(error):
            reason = "it needs code of its own, which musfeat never runs"
        raise MusfeatError(f"{folder.name} cannot be loaded: {reason}") from None


def load_network(kind: str, folder: ModelFolder) -> Any:
    """The network in single precision, on a GPU if there is one."""
    import torch

    network, report = load(
        kind, folder, dtype=torch.float32, weights_only=True, output_loading_info=True
    )
    # Transformers fills missing weights with random numbers.
    if lacking := sorted(
        key for key in report["missing_keys"] if not key.startswith(_UNUSED_PARTS)
    ):
        raise MusfeatError(f"{folder.name} cannot be loaded: it has no weights for {lacking[0]}")
    if kind == "AutoModel" and network.config.is_encoder_decoder:
        network = network.get_encoder()
    return network.to(torch.accelerator.current_accelerator(check_available=True) or "cpu").eval()


def run(network: Any, inputs: Any) -> np.ndarray:
    """The network's main output: a classifier's scores, or an encoder's last hidden states."""
    import torch

    with torch.inference_mode():
        outputs = network(**{name: value.to(network.device) for name, value in inputs.items()})
    return (outputs.logits if "logits" in outputs else outputs.last_hidden_state).cpu().numpy()


def means(
    batches: Iterable[list[Window]], outputs: Callable[[list[Window]], np.ndarray], pieces: int
) -> list[np.ndarray | None]:
    """For each piece the weighted mean of its windows' outputs, or None if it has no window."""
    sums: list[Any] = [0.0] * pieces
    weights = [0] * pieces
    for batch in batches:
        for window, output in zip(batch, outputs(batch), strict=True):
            sums[window.piece] += window.size * output.astype(float)
            weights[window.piece] += window.size
    return [total / weight if weight else None for total, weight in zip(sums, weights, strict=True)]


def in_batches(
    windows: Iterable[Window], most: int, kind: Callable[[Window], object]
) -> Iterator[list[Window]]:
    """Runs of at most this many windows, all of one kind."""
    for _, alike in groupby(windows, kind):
        batch = []
        for window in alike:
            batch.append(window)
            if len(batch) == most:
                yield batch
                batch = []
        if batch:
            yield batch
