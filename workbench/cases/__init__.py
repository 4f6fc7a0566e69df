"""Readers of test cases."""
