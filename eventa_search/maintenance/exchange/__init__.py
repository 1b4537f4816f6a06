"""A stage's vectors, to and from files that other programs read."""
