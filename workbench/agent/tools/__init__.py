"""Where the results of tools come from."""
