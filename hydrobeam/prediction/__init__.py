"""Run a trained model on recordings, arrays and live audio."""
