"""BM25 stages, through Lucene."""
