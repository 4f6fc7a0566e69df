"""WCAG AA for what the tour cannot measure: graphics, colours that meet only at times, and the HTML report."""

import re
from itertools import product
from typing import get_args

import pytest

from tests.support.sight import contrast
from workbench.core.resources import resource_path
from workbench.ui.theme.colours import DARK, LIGHT
from workbench.ui.widgets.code_colours import Role

THEMES = pytest.mark.parametrize("shades", [LIGHT, DARK], ids=["light", "dark"])


def too_faint(inks, papers, least):
    return [(ink, paper) for ink, paper in product(inks, papers) if contrast(ink, paper) < least]


def test_the_measure_is_that_of_wcag():
    assert [round(contrast(ink, "white"), 2) for ink in ("black", "#767676", "#80000000")] == [21, 4.54, 4.0]


@THEMES
def test_code_is_legible_on_every_mark(shades):
    inks = [shades.text, shades.warning, shades.accent_text, *(getattr(shades, role) for role in get_args(Role))]
    washes = [getattr(shades, name) for name in shades.__slots__ if name.endswith("_wash")]
    assert too_faint(inks, [shades.card, shades.window, shades.well, *washes], 4.5) == []
    assert too_faint(["white"], [shades.accent, shades.accent_hover], 4.5) == []


@THEMES
def test_borders_rings_and_charts_stand_out(shades):
    icons = (resource_path("icons", f"{name}.svg").read_text() for name in ("chevron", "close", "lock"))
    drawn = {colour for icon in icons for colour in re.findall(r"#[0-9a-f]{6}", icon)}
    graphics = [shades.outline, shades.accent, shades.accent_text, shades.danger, *shades.layers, *drawn]
    assert too_faint(graphics, [shades.card, shades.window], 3) == []
    assert too_faint([shades.accent_text], [shades.well, shades.selection], 3) == []


@pytest.mark.parametrize("scheme", [0, 1], ids=["light", "dark"])
def test_the_report_is_legible(scheme):
    page = resource_path("reports", "report.html").read_text(encoding="utf-8")
    shades = {name: pair[scheme] for name, *pair in re.findall(r"--([\w-]+): light-dark\((#\w+), (#\w+)\)", page)}
    rules = [dict(re.findall(r"([\w-]+): var\(--([\w-]+)\)", rule)) for rule in re.findall(r"\{([^{}]*)\}", page)]
    texts = [(ink, rule.get("background", "card")) for rule in rules if (ink := rule.get("color") or rule.get("fill"))]
    assert len(texts) > 10 and [pair for pair in texts if contrast(*map(shades.get, pair)) < 4.5] == []
    marks = set(re.findall(r'<(?:circle|path)[^>]*"var\(--(\w+)\)"', page)) - {"line"}  # which is the grid's
    assert marks and too_faint(map(shades.get, marks), [shades["card"]], 3) == []
