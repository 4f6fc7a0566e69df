"""Edits in all three forms: all or nothing, only under safe names, and a true diff gives its text."""

import difflib

from workbench.agent.edits.apply import apply_answer
from workbench.agent.names import safe_name
from workbench.project.desk import TEXT_NAME, changed

CODE = "def a():\n    return 1\n\n\ndef b():\n    return 1\n"
DESKS = [
    {"a.py": CODE},
    {"a.py": CODE, "docs/b.md": "# B\n```\nx\n```", "empty": "", "c.diff": "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-x\n+y\n"},
    {TEXT_NAME: "one\r\ntwo\r\n"},
    {},
]

SEEDS = [
    text.encode()
    for text in (
        "a.py\n```python\n<<<<<<< SEARCH\ndef a():\n=======\ndef c():\n>>>>>>> REPLACE\n```\nDone.",
        "File: new/c.py\n<<<<<<< SEARCH\n=======\nc\n>>>>>>> REPLACE\n<<<<<<< SEARCH\nc\n=======\n>>>>>>> REPLACE",
        "```diff\n--- a/a.py\n+++ b/a.py\n@@ -5,2 +5,2 @@\n def b():\n-    return 1\n+    return 2\n"
        "\\ No newline at end of file\n```",
        'diff --git a/a.py "b/\\303\\251.py"\nrename from a.py\nrename to é.py\n',
        "diff --git a/empty b/empty\ndeleted file mode 100644\n--- /dev/null\n+++ b/n.txt\n@@ -0,0 +1 @@\n+n\n",
        "In `a.py`:\n```patch\n-def a():\n+def z():\n```\n@@\n one\n-two\n+three",
        '**docs/b.md**\n````md\n# C\n```\ny\n```\n````\nRun it: ```sh\nls\n```\n```python title="a.py"\npass',
        "../x.py\n```\nx\n```\n.git/config\n```\ny\n```",
    )
]


def check(data):
    text = data.decode(errors="replace")
    for files in DESKS:
        before = dict(files)
        applied = apply_answer(text, files, whole_answers=TEXT_NAME in files)
        assert files == before
        assert not (applied.changes and applied.report)
        after = changed(files, [applied.changes])
        assert all(safe_name(name) == name for name in after)
        assert not any(other.startswith(f"{name}/") for name in after for other in after)
        assert all(files.get(name) != new for name, new in applied.changes.items())
        "".join([*after.values(), applied.report]).encode()
        assert all(line.strip() in text for line in applied.reply.split("\n"))

    # The input's two halves are an old and a new text. The diff is refused or right, never applied wrongly.
    lines = [f"{line}\n" for line in text.replace("\r", "").split("\n")]
    old, new = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    if old and old != new:
        diff = "".join(difflib.unified_diff(old, new, "a/f.txt", "b/f.txt"))
        applied = apply_answer(f"```diff\n{diff}```", {"f.txt": "".join(old)})
        assert applied.report or applied.changes == {"f.txt": "".join(new)}
