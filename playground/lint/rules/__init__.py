"""One module per finding code."""
