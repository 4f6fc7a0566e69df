"""Prompt Workbench. Its sub-packages are internal and may change in any release."""
