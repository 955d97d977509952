"""Kubernetes: quantities, strategic merge, admission, and a simulated kubelet."""
