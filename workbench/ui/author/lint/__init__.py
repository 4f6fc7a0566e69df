"""Lint in the Author view."""
