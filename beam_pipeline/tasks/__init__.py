"""The work that the graph spreads over workers. It imports no Beam, so that local processes start quickly."""
