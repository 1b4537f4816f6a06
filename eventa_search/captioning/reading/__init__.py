"""Which of an article's words belong with a photo."""
