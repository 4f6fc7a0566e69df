"""The dialogs that make and change cases, for any view."""
