"""Folders, manifests and annotation tables, turned into recordings with events."""
