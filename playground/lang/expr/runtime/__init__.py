"""Evaluating a syntax tree."""
