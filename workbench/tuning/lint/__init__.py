"""Finds likely mistakes in a prompt, without a model."""
