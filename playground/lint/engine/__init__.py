"""The lint engine: it runs the rules on the scenario's run and on trial runs, and verifies their fixes."""
