"""Commands that put a question to an index."""
