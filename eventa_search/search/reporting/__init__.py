"""What a trace's hits mean to a fact-checker, for one photo or a batch."""
