"""The state that lasts from one pass of the controller to the next."""
