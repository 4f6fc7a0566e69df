"""The child process that downloads, converts and runs one model. The window's process never imports it."""

import os

# The libraries read these when they are imported, so this must come before every module of the package.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
