"""The lint rules, one file per finding code. `lint/registry.py` lists them."""
