"""Text to photos."""
