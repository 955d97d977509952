"""Text to Scenario and back: the file, links, pasted forms and finished runs."""
