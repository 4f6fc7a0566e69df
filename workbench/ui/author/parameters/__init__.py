"""The parameters panel."""
