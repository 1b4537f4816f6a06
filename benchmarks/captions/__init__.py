"""Benchmarks of captions."""
