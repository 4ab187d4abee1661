"""The commands that belong to no stage."""
