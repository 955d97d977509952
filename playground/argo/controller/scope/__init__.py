"""Variables and their substitution: arguments, step outputs, loop items and `workflow.*`."""
