"""Where models live: presets, saved connections, keys and proxies."""
