"""The workflow controller, on a virtual clock."""
