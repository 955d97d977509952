"""Trial runs: the scenario again, with other failures for one template."""
