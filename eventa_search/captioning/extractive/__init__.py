"""Captions made of the article's own facts."""
