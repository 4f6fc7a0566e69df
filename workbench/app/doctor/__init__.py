"""`workbench doctor`. It changes nothing, reads no key for a hosted service, and asks only servers on this machine."""
