"""Files on disk, for the commands and for `serve DIR`. No path that comes from a visitor may be passed here."""
