"""What is known about a job from measurements: a CSV of its runs, or a list of finished Workflows."""
