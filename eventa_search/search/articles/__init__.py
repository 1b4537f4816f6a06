"""Text to articles."""
