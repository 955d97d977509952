"""The regions of the page. Each is a View with a template of the same name."""
