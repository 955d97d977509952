"""Stand-ins for what a submitter, a caller or the cluster supplies, so that a workflow can run without them."""
