"""Builds the stand-alone application. See docs/install.md."""
