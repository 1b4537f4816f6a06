"""Keypoints, alignment and differences: pure functions on pictures."""
