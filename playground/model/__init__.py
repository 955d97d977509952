"""What every layer shares: the scenario, the result, the release table and the errors."""
