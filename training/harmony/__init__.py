"""Training the harmonic analysis. `python -m training.harmony --help` shows how to run it."""
