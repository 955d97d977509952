"""From a template to a pod, and from a pod's status to a node's phase."""
