"""Tries an installed `workbench`, or the stand-alone one, from outside the checkout: `python -m tests.installed`."""
