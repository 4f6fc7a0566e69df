"""Editing checks and showing their marks, for any view."""
