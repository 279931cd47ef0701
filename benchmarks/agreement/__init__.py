"""Every reader against an independent one, note by note."""
