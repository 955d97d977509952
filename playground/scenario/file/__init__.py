"""Scenario files and links."""
