import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.agent.edits.apply import apply_answer
from workbench.project.desk import changed

CODE = "def f():\n    return 1\n\ndef g():\n    return 1\n"
MENDED = CODE.replace("1", "2", 1)
ONE, TWO = {"a.py": CODE}, {"a.py": CODE, "lib/b.py": "x = 1\n"}
HEAD = "--- a/a.py\n+++ b/a.py\n"
BODY = " def f():\n-    return 1\n+    return 2\n"
DIFF = f"{HEAD}@@ -1,2 +1,2 @@\n{BODY}"


def edit(old, new):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def indented(text):
    return "".join(f"   {line}" for line in text.splitlines(keepends=True))


EDIT = edit("def f():\n    return 1\n", "def f():\n    return 2\n")


@pytest.mark.parametrize("files", [ONE, TWO])
@pytest.mark.parametrize(
    "change",
    [
        f"a.py\n{EDIT}",
        f"**a.py**\n```python\n{EDIT}```\n",
        f"```python\na.py\n{EDIT}```\n",
        f"File: `./a.py`\n{EDIT}".replace("\n", "\r\n"),
        indented(f"```python a.py\n{EDIT}```\n"),
        "a.py\n" + edit("def f():  \n    return 1\t\n", "def f():\n    return 2\n"),
        "a.py\n" + edit("def f():\n", "def h():\n") + edit("def h():\n    return 1\n", "def f():\n    return 2\n"),
        DIFF,
        f"```diff\n{DIFF}```\n",
        indented(f"```diff\n{DIFF}```\n"),
        f"diff --git a/a.py b/a.py\nindex 12ab..34cd 100644\n{DIFF}",
        f"--- a.py.orig\t2024-01-01\n+++ a.py\t2024-01-02\n@@ -70,9 +70,1 @@ def f\n{BODY}",
        f"{HEAD}@@ ... @@\n{BODY[1:]}\n def g():\n",
        f"{HEAD}@@ -2 +2 @@\n-    return 1\n+    return 2\n",
        f"{HEAD}{BODY}",
        f"a.py\n```diff\n{BODY}```\n",
        f"a.py\n```\n@@\n{BODY}```\n",
        f"### a.py\n\n```python\n{MENDED}```\n",
        f"```python:a.py\n{MENDED}```\n",
        f'~~~python title="a.py"\n{MENDED}~~~\n',
        indented(f"```a.py\n{MENDED}```\n"),
    ],
)
def test_each_form_changes_the_file_and_leaves_the_prose(change, files):
    assert apply_answer(f"Sure.\n\n{change}\nDone.", files) == ({"a.py": MENDED}, "", "Sure.\n\nDone.")


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ("```\nshort\n```\n```py\nthe longest\n```\n```\nend\n```", "the longest"),
        ("```python\n  x\n\n", "  x"),
        ("Here it is: ```python\nx\n```\nThat is a longer remark.", "x"),
        ("1. ```python\n   x\n   ```\nRemark.", "x"),
        ("```python\nx = 1```\nRemark.", "x = 1"),
        ("```python\nx\n  ```\nRemark.", "x"),
        ("````\n```\nx\n```\n````", "```\nx\n```"),
        ("```md\nA\n```sh\nx\n```\nB\n```\nRemark.", "A\n```sh\nx\n```\nB"),
        ("```markdown\nRun:\n```\nx\n```\nB\n```\nRemark.", "Run:\n```\nx\n```\nB"),
        ("```markdown\n# A long title\n```\nThen:\n```\nx\n```", "# A long title"),
        ("```yaml\na: |\n  ```\n  x\n  ```\n```", "a: |\n  ```\n  x\n  ```"),
        ("other.py\n```\nx\x0cy\u2028z\n```", "x\x0cy\u2028z"),
        ("```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n```", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x"),
    ],
)
@pytest.mark.parametrize("end", ["", "\n"])
def test_the_longest_block_replaces_the_only_file(answer, text, end):
    assert apply_answer(answer, {"text": f"old{end}"}).changes == {"text": text + end}


@pytest.mark.parametrize(
    ("answer", "changes"),
    [
        ("new/c.py\n" + edit("", "c\n"), {"new/c.py": "c\n"}),
        ("Makefile\n" + edit("", "c\n"), {"Makefile": "c\n"}),
        ("lib/b.py\n" + edit("x = 1\n", ""), {"lib/b.py": ""}),
        ("--- /dev/null\n+++ b/c.py\n@@ -0,0 +1,9 @@\n+c\n\\ No newline at end of file", {"c.py": "c"}),
        ('--- /dev/null\n+++ "b/\\303\\251.py"\n@@ -0,0 +1 @@\n+c', {"é.py": "c\n"}),
        (f"--- a/lib/b.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x = 1\n{DIFF}", {"a.py": MENDED, "lib/b.py": None}),
        ("diff --git a/a.py b/c.py\nrename from a.py\nrename to c.py", {"a.py": None, "c.py": CODE}),
        ("diff --git a/c.py b/c.py\nnew file mode 100644", {"c.py": ""}),
        (f"{DIFF}\n- It returns 2 now.", {"a.py": MENDED}),
        (f"{HEAD}@@\n def g():\n+    pass\n@@\n{BODY}", {"a.py": MENDED.replace("g():\n", "g():\n    pass\n")}),
        ("a.py\n```\nlong\n```\na.py\n```\na\n```\n修改lib/b.py：\n```\nb\n```", {"a.py": "long\n", "lib/b.py": "b\n"}),
        ("`c.py`:\n```\nc\n```\nRun:\n```bash\npytest\n```", {"c.py": "c\n"}),
        (f"a.py\n```\n{CODE}```", {}),
    ],
)
def test_several_files(answer, changes):
    assert apply_answer(answer, TWO)[:2] == (changes, "")


@pytest.mark.parametrize("name", ["a.py", "a.sh", "Makefile"])
def test_a_shell_session_does_not_replace_a_file_of_another_kind(name):
    session, is_other = "```bash\npytest -q\n```", name == "a.py"
    assert apply_answer(f"Run `{name}` so:\n{session}", {name: "old\n"})[:2] == (
        {} if is_other else {name: "pytest -q\n"},
        "",
    )
    both = apply_answer(f"```\nnew\n```\nRun:\n{session}", {name: "old\n"})
    assert both.changes == {name: "new\n" if is_other else "pytest -q\n"}


@pytest.mark.parametrize(("named", "written"), [("test_a.py", "test_a.py"), ("/src/a.py", "a.py")])
def test_a_block_under_another_name_is_a_new_file_and_not_the_only_one(named, written):
    assert apply_answer(f"{named}\n```python\nnew\n```", ONE).changes == {written: "new\n"}


def test_a_longer_block_for_another_file_does_not_replace_a_file_that_has_its_own():
    answer = "a.py\n```\na\n```\ntest_a.py\n```\nlonger\n```"
    assert apply_answer(answer, ONE).changes == {"a.py": "a\n", "test_a.py": "longer\n"}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (f"a.py\n{EDIT}" + edit("nothing\n", ""), 'Edit 2, for "a.py": the file has no line "nothing"'),
        ("a.py\n" + edit("return 1\n", ""), 'no line "return 1"'),
        ("a.py\n" + edit("def g():\ndef f():\n", ""), "not in the file in that order"),
        ("a.py\n" + edit("    return 1\n", ""), "more than once, at lines 2 and 5"),
        ("a.py\n" + edit("", "x\n"), "exists already"),
        (EDIT, "names no file"),
        (f"c.py\n{EDIT}", "no such file. The files are: a.py, lib/b.py"),
        ("../c.py\n" + edit("", "x\n"), "not allowed"),
        ("a.py/c.py\n" + edit("", "x\n"), "a file and a folder"),
        ("a.py\n```\n<<<<<<< SEARCH\nx\n=======\ny\n```", 'REPLACE" is missing'),
        ("a.py\n```\nx\n=======\ny\n>>>>>>> REPLACE\n```", 'SEARCH" is missing'),
        ("a.py\n<<<<<<< SEARCH\nx\n>>>>>>> REPLACE", "between the old lines"),
        ("a.py\n" + edit("def f():\n", "x\n=======\n"), "several"),
        pytest.param("lib/b.py\n" + edit("x = 1\n", "x = 1\n") * 1012, "And 2 more", id="too many"),
        (f"{DIFF}@@\n-nothing\n", 'Hunk 2, for "a.py": the file has no line'),
        (f"{DIFF}...\n+more\n", 'no line "..."'),
        (f"{DIFF}@@\n{BODY}", "same lines"),
        (f"{HEAD}@@ -3 +3 @@\n-    return 1\n", "more than once"),
        (f"{HEAD}@@ -3,0 +3 @@\n+x\n", "no context"),
        (f"{HEAD}@@\n def f():\n", "changes nothing"),
        (HEAD, "no hunk"),
        ("--- a/a.py\n+++ /dev/null\n@@\n-def f():\n", "does not remove all"),
        ("--- /dev/null\n+++ b/.git/config\n@@\n+x\n", "not allowed"),
        ("diff --git a/a.py b/a.py\nBinary files a/a.py and b/a.py differ", "binary"),
        ("a.py\n```\na\n```\nAnd:\n```python\nb\n```", "Code block 2: it is ambiguous"),
        ("Create c.py to test a.py:\n```\nc\n```", "ambiguous"),
        ("b.py\n```\nb\n```", "exact name"),
        ("```python /etc/c.py\nc\n```", "not allowed"),
    ],
)
def test_one_fault_changes_nothing_and_is_named(answer, cause):
    changes, report, reply = apply_answer(answer, TWO)
    assert (changes, reply) == ({}, answer.rstrip())
    assert cause in report


CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n"


@pytest.mark.parametrize(
    ("files", "answer", "changes"),
    [
        ({"text": DIFF.replace("2\n", "3\n")}, f"```diff\n{DIFF}```", {"text": DIFF}),
        ({**ONE, "x.patch": ""}, f"x.patch\n```diff\n{DIFF}```", {"x.patch": DIFF}),
        ({**ONE, "x.patch": DIFF}, f"```diff\n{DIFF}```", {"a.py": MENDED}),
        ({"x.diff": DIFF}, "```\n--- x.diff\n+++ x.diff\n@@\n-+    return 2\n```", {"x.diff": DIFF[:-14]}),
        ({"d.md": f"An edit:\n{EDIT}"}, f"```\nOne edit:\n{EDIT}```", {"d.md": f"One edit:\n{EDIT}"}),
        ({"d.md": f"An edit:\n{EDIT}"}, "```\n" + edit("An edit:\n", "") + "```", {"d.md": EDIT}),
        ({"d.md": f"An edit:\n{EDIT}"}, "```\n" + edit("absent\n", "") + "```", {}),
        ({"a.py": CONFLICT}, edit(CONFLICT, "b\n"), {"a.py": "b\n"}),
        ({"d.md": "```\na\n```\n"}, "```diff\n@@\n ```\n-a\n+b\n ```\n```", {"d.md": "```\nb\n```\n"}),
        ({"text": "a"}, "--- x.txt\n+++ x.txt\n@@\n-a\n\\ No newline at end of file\n+b", {"text": "b\n"}),
    ],
)
def test_files_that_look_like_edits(files, answer, changes):
    assert apply_answer(answer, files).changes == changes


@pytest.mark.parametrize(
    ("answer", "files", "whole"),
    [("Use `x`.", ONE, False), ("```\n\n```", ONE, True), ("", ONE, True), ("```\nx\n```", {}, True), (DIFF, {}, True)],
)
def test_a_reply_changes_nothing(answer, files, whole):
    assert apply_answer(answer, files, whole_answers=whole) == ({}, "", answer.rstrip())


def test_whole_answers():
    assert apply_answer("\n  New\n~~~~~\nb\n\n", ONE, whole_answers=True) == ({"a.py": "  New\n~~~~~\nb\n"}, "", "")
    assert "ambiguous" in apply_answer("New", TWO, whole_answers=True).report


LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "  c\n", "- d\n", "+e\n", "```\n", "@@\n", "--\n"]), max_size=20)


@given(LINES.filter(bool), LINES, st.sampled_from(["{}", "So:\n```diff\n{}```\nDone.", "So:\n\n{}\nDone."]))
def test_a_true_diff_gives_its_text(old, new, form):
    diff = "".join(difflib.unified_diff(old, new, "a/f.txt", "b/f.txt"))
    files = {"f.txt": "".join(old)}
    changes, report, _ = apply_answer(form.format(diff) if diff else "", files)
    assert (changed(files, [changes]), report) == ({"f.txt": "".join(new)}, "")


@given(st.lists(st.sampled_from([*f"a.py\n../x.py\n```\n```diff\n\n{EDIT}{DIFF}".split("\n"), EDIT, DIFF])))
def test_any_jumble_gives_changes_or_a_report_but_not_both(lines):
    changes, report, _ = apply_answer("\n".join(lines), TWO)
    assert not (changes and report)
    assert not any(".." in name for name in changes)
