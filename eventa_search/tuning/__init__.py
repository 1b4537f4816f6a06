"""Fitting an index to labelled queries: `train` and `tune`."""
