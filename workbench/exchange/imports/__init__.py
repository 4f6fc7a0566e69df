"""Reads the prompts of other tools into projects. `reading` is the way in."""
