"""Harmonic analysis: keys, chords and inversions, as an analyst would write them.

The notes are cut into frames, one for each onset. A small network marks the frames at which the
chord may change, which joins the frames into spans. A second network scores every chord and key
for each span, and the best labels are joined into harmonies. `analysis.py` runs these steps.
"""
