"""The options of `extract` on the command line. `run` has them too."""

from musfeat.cli import options
from musfeat.extraction.options import OPTIONS

checkpoint = options.of_extract("checkpoint")
reader = options.of_extract("reader")
kind = options.of_extract("kind")
features = options.of_extract("features")

extract_options = options.together(*map(options.of_extract, OPTIONS))
