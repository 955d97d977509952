"""Templates that run as a pod, or in Argo's agent: making the pod, and following its status."""
