"""One visitor's state, and the background jobs that derive results from it."""
