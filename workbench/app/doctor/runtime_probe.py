"""A child process that loads what the embedded models run on."""

import sys
from importlib import import_module

from workbench.core.child import write_message

if __name__ == "__main__":
    try:
        import_module("workbench.providers.embedded.worker")  # which turns the libraries' telemetry off
        result = {"version": import_module("onnxruntime").__version__}
        for name in ("onnx", "tokenizers", "huggingface_hub"):
            import_module(name)
    except Exception as error:
        result = {"failure": str(error) or type(error).__name__}
    write_message(sys.stdout.buffer, result)
