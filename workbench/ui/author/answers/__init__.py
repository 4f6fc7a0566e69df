"""The output columns."""
