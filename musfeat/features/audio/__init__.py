"""The default features of recordings."""
