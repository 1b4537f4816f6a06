"""From what a trace has verified to its hits, its pictures and what is said of them."""
