"""Steps templates."""
