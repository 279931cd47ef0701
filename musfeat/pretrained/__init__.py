"""Other people's models of text and sound, from the Hugging Face hub or from a folder."""
