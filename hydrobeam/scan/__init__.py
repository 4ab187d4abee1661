"""Read a recording once, to learn what planning needs to know."""
