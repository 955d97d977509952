"""Helpers that know nothing of Argo: cooperative work, wording and YAML."""
