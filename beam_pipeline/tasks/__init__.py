"""The work on audio. It imports no Beam, so that local worker processes start quickly."""
