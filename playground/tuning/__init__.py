"""The cheapest memory ladder and retry limit for a wanted chance of success. `tuner.py` is the way in."""
