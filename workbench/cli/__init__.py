"""The command line. `commands` declares what can be typed, and `work` does the longer jobs.

A command's process has one language, so help texts are translated on import.
"""
