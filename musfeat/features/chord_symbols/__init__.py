"""The chord symbols of lead sheets and ABC tunes. They are an editor's, so not in the default."""
