"""Batches of queries, and the files that hold their answers."""
