"""YAML as Kubernetes reads it, with the position of every value."""
