"""What a `clip` stage can tell of a photo."""
