"""Captions that a chat model writes."""
