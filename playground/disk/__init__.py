"""Files on disk, for the commands and for `serve DIR`. No path from a visitor may be read, listed or looked for."""
