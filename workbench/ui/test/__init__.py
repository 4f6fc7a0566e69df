"""The Test view."""
