"""Sites to a folder of audio with a manifest."""
