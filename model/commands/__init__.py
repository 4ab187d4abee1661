"""The commands `train`, `evaluate` and `crossval`."""
