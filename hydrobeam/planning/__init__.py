"""Split, select and deal splices to shards, from metadata alone."""
