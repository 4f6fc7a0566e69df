from pathlib import Path

import pytest

from workbench.project.blocks import TextBlock
from workbench.tuning.drafting import fault_of


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("{% if note %}Mind {{ note }}{% endif %}", "{% if note %}Mind the note{% endif %}", "note"),
        ("{{ user.name }} has {{ user.plan }}", "Greet {{ user.name }}", "user.plan"),
        ("Mind {{ note }}", "Heed {{note | upper}}", None),
        ("{% for a in rules %}{{ a }}{% endfor %}", "{% for b in rules %}- {{ b }}{% endfor %}", None),
    ],
)
def test_a_rewrite_must_print_all_that_the_old_text_printed(services, old, new, lost):
    values = {"note": "n", "user": {"name": "A", "plan": "B"}, "rules": ["r"]}
    fault = fault_of(TextBlock(text=old), old, new, services.templates, values, Path())
    assert fault == (lost and f"The new text leaves out “{lost}”.")
