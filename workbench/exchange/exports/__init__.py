"""One module a format, on the outline that they share."""
