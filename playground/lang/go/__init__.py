"""The parts of Go's standard library whose behaviour shows in Argo's results."""
