"""Searching an index that has stages still to be encoded."""
