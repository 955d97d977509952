"""Questions that take more than one run: what-if, the worst case and comparisons."""
