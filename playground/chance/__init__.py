"""The odds of a scenario: many runs with random failures, drawn from its `odds`. `sampler.py` is the way in."""
