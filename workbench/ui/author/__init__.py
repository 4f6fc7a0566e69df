"""The Author view: layers, preview, variables and answers."""
