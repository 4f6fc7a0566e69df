"""The dialogs for connections and models."""
