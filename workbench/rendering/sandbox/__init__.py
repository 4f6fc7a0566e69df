"""Runs in the worker process: compiles and renders templates that nobody has vouched for."""
