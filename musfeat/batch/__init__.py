"""Workers, checkpoints and clusters. Nothing here knows about music."""
