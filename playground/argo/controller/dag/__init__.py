"""DAG templates."""
