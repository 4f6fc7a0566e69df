"""The Python API. Programs import its names from `workbench` itself."""
