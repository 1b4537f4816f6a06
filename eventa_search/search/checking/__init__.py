"""Setting a claim about a photo beside what the archive says of that photo."""
