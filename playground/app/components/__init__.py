"""The Panel and Bokeh components of the page."""
