"""Runs a prompt on many cases, and says whether an edit helped."""
