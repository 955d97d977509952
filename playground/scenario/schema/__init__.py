"""Argo's types, and decoding YAML into them."""
