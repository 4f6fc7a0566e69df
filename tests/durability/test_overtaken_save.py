"""Two processes save one project at the same moment."""

import os
import signal

from tests.support.projects import project_of, write_project
from workbench.project.files import save_project, version_on_disk


def test_a_save_that_is_overtaken_does_not_overwrite_the_other(launch, path):
    write_project(path, {"purpose": "Say\u200b it."})
    slow = launch("lint", path, "--fix", first=f"freeze_in_write({str(path.parent)!r}, 0)")
    assert slow.has_frozen()
    save_project(project_of({"purpose": "Quicker"}), path, replacing=version_on_disk(path))
    os.kill(slow.pid, signal.SIGCONT)
    assert (slow.finish()[0], "changed by another program" in slow.errors) == (2, True)
    assert "Quicker" in path.read_text() and list(path.parent.iterdir()) == [path]
