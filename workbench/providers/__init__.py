"""Requests to chunks: one module for each wire format, and the embedded model."""
