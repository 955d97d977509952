"""Retry nodes: the decision after an attempt, its backoff and its variables."""
