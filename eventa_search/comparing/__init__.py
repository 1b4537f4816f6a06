"""Several systems on one truth file: searching, statistics, and the files for a paper."""
