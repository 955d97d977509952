"""Kubernetes: quantities, strategic merge, admission, and the kubelet that plays the failures."""
