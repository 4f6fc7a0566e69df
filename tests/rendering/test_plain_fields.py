from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support import strategies
from tests.support.effort import times
from workbench.rendering.plain_fields import filled
from workbench.rendering.sandbox.jinja import render_jinja

NAMES = ["a", "range", "loop", "true", "None", "not", "self", "in", "caller", "é", "missing"]
FIELDS = st.builds("{{{{{1}{0}{1}}}}}".format, st.sampled_from(NAMES), st.sampled_from(["", " ", "-", "\n"]))
TEXTS = st.text("{}%#-x \r\n\u2028", max_size=4) | strategies.texts
VALUES = st.one_of(TEXTS, st.integers(), st.booleans(), st.floats(), st.just(["x"]))


@settings(max_examples=times(500, thorough=5000))
@given(st.lists(FIELDS | TEXTS, max_size=5).map("".join), VALUES)
@example("{{{ a }}}", "x")
@example("One\r\n{{ a }}\n\n{{a}} }}\n", "two\nlines")
def test_it_gives_what_jinja2_gives_or_nothing(source, value):
    values = dict.fromkeys(NAMES[:-1], value)
    assert filled(source, values) in (None, render_jinja(source, values, Path()))


def test_it_takes_the_usual_template():
    outcome = filled('Say {"n": {{ n }}} to {{name}}', {"n": 2, "name": "Al"})
    assert "".join(piece.text for piece in outcome["pieces"]) == 'Say {"n": 2} to Al'
