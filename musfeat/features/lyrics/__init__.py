"""The words of a song text, or those sung in a score."""
