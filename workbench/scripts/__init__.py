"""Runs a project's own code, with consent and in another process."""
