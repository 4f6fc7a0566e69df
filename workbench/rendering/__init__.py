"""Layers to messages, with a map back to their source."""
