"""The audio gallery of Discovery of Sound in the Sea."""
