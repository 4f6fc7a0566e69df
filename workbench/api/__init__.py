"""The Python API. Only what `workbench` itself exports is public."""
