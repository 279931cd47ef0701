"""What several parts infer from a score: keys, chords, names of notes."""
