"""Recordings to shards, on Apache Beam."""
