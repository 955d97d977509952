"""The small languages in a manifest: expr, `when`, and the Go formats that they print and parse."""
