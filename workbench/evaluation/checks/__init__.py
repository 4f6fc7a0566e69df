"""Marks one answer."""
