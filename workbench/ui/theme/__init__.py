"""Colours, fonts and spacing, in light and dark."""
