import os

import pytest

from tests.limits.inputs import MB, project, row, write
from tests.support.capped import needs_caps, refusal

pytestmark = needs_caps

FILES = {f"v{number}": {"file": f"{number}.txt"} for number in range(100)}


@pytest.mark.parametrize(
    ("blocks", "fields", "cause"),
    [
        row("pictures", [{"image": "a.png"}] * 1000, {}, "block 7: Here the prompt passes the limit of 64,000,000"),
        row("texts", [{"text": "{{ v0 }}"}] * 1000, {"sources": FILES}, "block 7: Here the prompt passes", slow=True),
        row("sources", "{{ v99 }}", {"sources": FILES}, "the sources hold more than the limit of 64,000,000"),
        row(
            "histories",
            [{"history": "turns"}] * 1000,
            {"variables": {"turns": [{"user": "a" * 10 * MB}]}},
            "block 7: Here the prompt passes",
            slow=True,
        ),
        row("open tags", "{{" * 20_000 + " " * MB, {}, "line 1", slow=True),
        row("lines", "{{ }}" + "\n" * 10 * MB, {}, "Purpose", slow=True),
        row(
            "time",
            [{"text": "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"}] * 1000,
            {},
            "limit of 30 seconds",
            slow=True,
        ),
    ],
)
def test_blocks_within_their_limits_cannot_add_up_without_bound(blocks, fields, cause):
    os.truncate(write("a.png", b"\x89PNG\r\n"), 10 * MB)
    write("text", "a" * 10 * MB)
    for source in FILES.values():
        os.link("text", source["file"])
    assert cause in refusal("render", write("p.json", project(layers={"purpose": blocks}, **fields)))
