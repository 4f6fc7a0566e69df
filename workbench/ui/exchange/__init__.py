"""Export and import in the window. The formats themselves are in `workbench.exchange`."""
