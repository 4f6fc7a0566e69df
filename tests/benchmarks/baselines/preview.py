"""PROJECT KEYSTROKES. After each change of the template: compile, render, `setPlainText` and paint."""

import json
import sys
import time
from pathlib import Path

import jinja2
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from tests.benchmarks.measuring import percentile


def main(path, keystrokes):
    application, preview, environment = QApplication([]), QPlainTextEdit(), jinja2.Environment()
    preview.resize(660, 440)
    preview.show()
    project, times = json.loads(Path(path).read_bytes()), []
    for typed in range(int(keystrokes)):
        application.processEvents()
        began = time.perf_counter()
        template = environment.from_string("x" * typed + project["layers"]["purpose"])
        preview.setPlainText(template.render(project["variables"]))
        preview.viewport().repaint()
        times.append(time.perf_counter() - began)
    print(json.dumps({"preview": percentile(times[1:], 95)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
