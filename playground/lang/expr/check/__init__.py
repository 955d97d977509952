"""expr's compile-time checks and rewrites."""
