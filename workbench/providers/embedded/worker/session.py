"""Loads a network into onnxruntime."""

import os
from pathlib import Path

import onnxruntime

_MOST_THREADS = 8


def open_session(graph: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # on Windows, the environment variable does not cover everything
    options = onnxruntime.SessionOptions()
    # Half of the processors, and no busy waiting: the window and other models need the rest.
    options.intra_op_num_threads = min(max(1, (os.cpu_count() or 1) // 2), _MOST_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
