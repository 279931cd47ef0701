"""Further cepstra of recordings, which are not in the default set."""
