"""Shows that the tests notice when a protection is taken out of the product: `python -m tests.protections`."""
