"""What music theory sees in a score: keys, degrees, chords, cadences, metre, form, texture."""
