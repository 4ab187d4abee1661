"""Settings: their types and defaults, and how presets, files and --set combine."""
