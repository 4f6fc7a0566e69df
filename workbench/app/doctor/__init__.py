"""`workbench doctor`. It changes nothing, reads no stored key of a hosted service, and asks only local servers."""
