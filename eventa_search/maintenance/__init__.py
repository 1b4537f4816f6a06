"""Jobs on an index as a whole."""
