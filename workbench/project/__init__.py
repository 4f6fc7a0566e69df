"""The project file: its schema, edits, safe saves and drafts."""
