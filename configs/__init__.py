"""The presets, installed as hydrobeam.presets."""
