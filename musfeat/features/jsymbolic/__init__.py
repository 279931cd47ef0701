"""The features of jSymbolic 2.2, written from the definitions in its manual.

Words that the definitions share:

- A *channel* is a MIDI channel or, in notation, a part. All drums make one further channel.
- A *line* is what one MIDI track plays on one channel and program or, in notation, a voice.
- A *tick* is a MIDI file's own unit of time, and 1/480 of a quarter note in notation.
- Drums count as notes except in features about pitch. Grace notes do not count.
- A MIDI note ends at the next release of its key. One that is never released lasts to the end
  of the piece, but is left out of chords, vertical intervals, complete rests and the
  variability, skewness and kurtosis of pitch.
- Seconds follow the tempo marks, with 120 quarters a minute where there are none.
- Standard deviations are those of a sample, and 0 for a single value. Of two middle values,
  the median is the higher. Of values that are equally common, the lowest comes first.
"""
