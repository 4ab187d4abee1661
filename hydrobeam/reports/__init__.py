"""Self-contained HTML pages about a dataset, a model or one recording."""
