"""Signal processing, as functions from arrays to arrays."""
