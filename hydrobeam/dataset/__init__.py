"""The stored dataset: its records, its files and its readers."""
