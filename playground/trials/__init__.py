"""Trial runs, and the static analysis that chooses which failures to try."""
