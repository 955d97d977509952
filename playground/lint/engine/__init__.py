"""Runs the rules on a result and on trial runs, and verifies their fixes."""
