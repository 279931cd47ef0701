"""Results for people: terminal text, HTML and pictures."""
