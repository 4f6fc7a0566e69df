import json
import os
from pathlib import Path

import pytest

from tests.limits.inputs import MB, listed, nested, project, row, write
from tests.support.capped import capped, needs_caps, refusal

pytestmark = needs_caps

HUGE = 10**400


def members(count, value):
    return {f"n{number}": value for number in range(count)}


def with_text(text, **fields):
    return write("p.json", project(layers={"purpose": text}, **fields))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        row("bytes", lambda: {"name": json.dumps("a" * 32 * MB)}, "limit of 32 MB", slow=True),
        row("values", lambda: {"x": listed("{}", 11_000_000)}, "limit of 2,000,000 values"),
        row("depth", lambda: {"x": nested(1_000_000)}, "more than 100 levels", slow=True),
        row("one level more", lambda: {"x": nested(100)}, "more than 100 levels", slow=True),
        row("digits", lambda: {"x": "9" * 30 * MB}, "limit of 4,300 digits", slow=True),
        row(
            "blocks",
            lambda: {"layers": '{"system": ' + listed('{"text": ""}', 900_000) + "}"},
            "layers.system: It has 900,000 entries, and the limit is 1,000",
            slow=True,
        ),
        row("examples", lambda: {"layers": {"system": [{"examples": [{}] * 1_900_000}]}}, "500,000 values", slow=True),
        row("cases", lambda: {"cases": listed("{}", 1_900_000)}, "the limit is 500,000", slow=True),
        row("faults", lambda: {"silenced": listed("0", 499_000)}, "more than 200,000 faults", slow=True),
        row(
            "answers",
            lambda: {"session": {"columns": [{"model": "a/b", "answers": [{}] * 1_900_000}]}},
            "limit of 500,000 objects",
            slow=True,
        ),
        row(
            "faults in the session",
            lambda: {"session": {"columns": [{"model": "a/b", "answers": [{}] * 499_000 + [0] * 1_000_000}]}},
            "answers[0].id: This is required",
            slow=True,
        ),
    ],
)
def test_a_project_past_a_limit_is_refused(fields, cause):
    said = refusal("render", write("p.json", project(**fields())))
    assert said.startswith("Error: p.json") and cause in said


@pytest.mark.parametrize(
    "fields",
    [
        row("2 MB of variables", lambda: {"variables": {"rows": [{"id": n, "name": "a" * 80} for n in range(20_000)]}}),
        row("most values", lambda: {"variables": {"rows": [[0] * 98] * 20_000}}, slow=True),
        row("deepest", lambda: {"variables": {"rows": [json.loads(nested(97)), *[0] * 19_999]}}, slow=True),
        row(
            "100,000 cases",
            lambda: {"variables": {"rows": [0] * 20_000}, "cases": [{"input": "a", "__expected": "b"}] * 100_000},
            slow=True,
        ),
        row("unknown fields", lambda: {"variables": {"rows": [0] * 20_000}, **members(400_000, 0)}, slow=True),
    ],
)
def test_a_project_within_the_limits_is_rendered(fields):
    result = capped("render", with_text("{{ rows | length }} rows", **fields()))
    assert (result.returncode, "20000 rows" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        row("bytes", lambda: " " * (32 * MB + 1), "limit of 32 MB", slow=True),
        row("values", lambda: '{"input": ' + listed("[]", 11_000_000) + "}", "limit of 2,000,000 values", slow=True),
        row("depth", lambda: '{"input": ' + nested(100) + "}", "more than 100 levels", slow=True),
        row("digits", lambda: '{"input": ' + "9" * 4301 + "}", "limit of 4,300 digits", slow=True),
    ],
)
def test_a_file_of_variables_past_a_limit_is_refused(content, cause):
    said = refusal("render", write("p.json", project()), "--vars", write("v.json", content()))
    assert said.startswith("Error: v.json") and cause in said


@pytest.mark.parametrize(
    "arguments", [row("project", ["pipe.json"]), row("variables", ["p.json", "--vars", "pipe.json"], slow=True)]
)
def test_a_pipe_is_not_waited_for(arguments):
    write("p.json", project())
    os.mkfifo("pipe.json")
    assert "pipe.json is not a file" in refusal("render", *arguments)


def test_sources_includes_and_pictures_that_are_too_large_or_endless_are_named():
    os.mkfifo("pipe")
    Path("link").symlink_to("/dev/zero")
    os.truncate(write("large", ""), 32 * MB + 1)
    causes = {"pipe": "is not a file", "link": "is outside the project", "large": "is larger than the limit of 32 MB"}
    blocks = [
        block
        for name in causes
        for block in ({"text": f"{{{{ {name} }}}}"}, {"text": f"{{% include '{name}' %}}"}, {"image": name})
    ]
    said = refusal("render", with_text(blocks, sources={name: {"file": name} for name in causes}))
    assert [said.count(f"{name} {cause}") for name, cause in causes.items()] == [3, 3, 3]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        row("itself", {"0": "{% include '0' %}"}, "without end", slow=True),
        row(
            "doubling",
            {str(n): f"{{% include '{n + 1}' %}}" * 2 for n in range(40)} | {"40": ""},
            "more than 3 seconds",
            slow=True,
        ),
        row("output", {"0": "{% include '1' %}" * 99, "1": "a" * MB}, "16,000,000 characters", slow=True),
    ],
)
def test_includes_that_run_away_are_stopped(files, cause):
    for name, text in files.items():
        write(name, text)
    assert cause in refusal("render", with_text("{% include '0' %}"))
