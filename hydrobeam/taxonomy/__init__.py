"""One tree of sound sources, and labelling by it."""

from hydrobeam.taxonomy.relabel import relabeller

__all__ = ["relabeller"]
