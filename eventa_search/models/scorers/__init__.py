"""Models that score a shortlist."""
