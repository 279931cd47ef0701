"""Train the harmonic analysis on the `analyses` corpus, and score it on works that it never saw.

It needs PyTorch, and MUSFEAT_DATA set to the folder that holds `analyses`.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from benchmarks.analyses import when_in_rome
from benchmarks.harmony import print_agreement
from benchmarks.measure import DATA
from musfeat.theory.harmony import networks
from musfeat.theory.harmony.views import WEIGHTS
from training.harmony.chord_counts import count_chords
from training.harmony.fitting import fit_change_network, fit_chord_network
from training.harmony.works import divide

SEED = 0
CHANGE_EPOCHS = 25
CHORD_EPOCHS = 60


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.harmony", description=__doc__)
    parser.add_argument(
        "--hold-out",
        choices=["validation", "test"],
        help="score these works and ship nothing; without it, all works train the shipped model",
    )
    parser.add_argument("--output", type=Path, help="where to save the weights")
    options = parser.parse_args()
    if DATA is None:
        parser.error("MUSFEAT_DATA is not set")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(SEED)
    random = np.random.default_rng(SEED)

    sets = divide(list(when_in_rome(DATA / "analyses")))
    unused = {"validation": ("validation", "test"), "test": ("test",), None: ()}[options.hold_out]
    pieces = [piece for name, own in sets.items() if name not in unused for piece in own]
    weights = fit_change_network(pieces, CHANGE_EPOCHS, random)
    weights |= fit_chord_network(pieces, weights, CHORD_EPOCHS, random)
    weights[networks.CHORD_FIT] = count_chords(pieces)
    if options.output or not options.hold_out:
        np.savez_compressed(options.output or WEIGHTS, **weights)
    if options.hold_out:
        title = f"The {options.hold_out} works, which this model never saw"
        print_agreement(title, sets[options.hold_out], networks.expanded(weights))


if __name__ == "__main__":
    main()
