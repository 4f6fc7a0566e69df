"""The child process that downloads, converts and runs one model. The window's process never imports it."""
