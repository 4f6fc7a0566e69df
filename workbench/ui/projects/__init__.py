"""Open projects: their edits, their files, and the commands of the File menu."""
