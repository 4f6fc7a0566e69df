"""An evaluation as a file, one module a format."""
