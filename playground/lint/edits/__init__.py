"""Mechanical mends.

A remedy names `changes` to the decoded manifest. The `editor` finds the edit of the user's text that has exactly
that effect, among the `drafts` that each style of YAML suggests.
"""
