"""The form for variables."""
