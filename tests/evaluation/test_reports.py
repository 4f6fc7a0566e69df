import csv
import json
from html.parser import HTMLParser
from itertools import pairwise

import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from tests.support.evaluations import LOUD, asked, echo, evaluated, words
from tests.support.server import fails, says
from workbench.evaluation.charts import Chart, Point, chart_of
from workbench.evaluation.confusion import confusion_of
from workbench.evaluation.reports import page
from workbench.evaluation.reports.files import write_report
from workbench.evaluation.summary import summarise

AWKWARD = [
    '<img src="http://127.0.0.1:1/x"><script>alert(1)</script>',
    "![x](http://127.0.0.1:1/x) | `a` \\| @someone",
    "=1+1",
    "-5",
    'two\r\nlines, "quoted" \x1b[31m 机\u2028🙂 ]]>',
    "long " * 200,
]


@pytest.fixture
def report(services, server, connect, tmp_path):
    connect("vllm")
    server.script = [lambda body: fails(400, "No <b>.") if asked(body) == "error" else echo(body)]

    async def write(suffix, texts=AWKWARD, **fields):
        cases = [{"input": text, "expected": text} for text in [*texts, "error"]]
        results = (await evaluated(services, **{"cases": cases, "variants": LOUD, "name": "A & <B>", **fields})).results
        write_report(tmp_path / f"report{suffix}", results, summarise(results))
        return tmp_path / f"report{suffix}"

    return write


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


async def test_the_page_loads_nothing_and_shows_answers_as_text(report):
    read = Page((await report(".html")).read_bytes().decode())
    assert not {"img", "script", "link", "a"} & set(read.tags) and not {"src", "href"} & read.attributes
    assert all(text in read.text for text in (*AWKWARD, "A & <B>", "No <b>.", "too close to tell", "Broke 4"))


async def test_a_page_that_cannot_hold_all_keeps_the_changed_cases_and_says_so(report, monkeypatch):
    monkeypatch.setattr(page, "MOST_CELLS", 2)
    text = Page((await report(".html", ["111", "222", "changes"])).read_text("utf-8")).text
    assert "CHANGES" in text and "222" not in text and "3 cases do not fit" in text


async def test_markdown_keeps_its_tables_and_makes_no_link_or_picture(report):
    html = MarkdownIt("commonmark").enable("table").render((await report(".md")).read_text("utf-8"))
    read = Page(html)
    assert not {"img", "script", "a", "b"} & set(read.tags)
    assert "Broken by loud (4)" in read.text and "![X](HTTP://127.0.0.1:1/X) | `A`" in read.text


async def test_jsonl_is_exact(report):
    lines = [json.loads(line) for line in (await report(".jsonl")).read_text("utf-8").splitlines()]
    assert [line["text"] for line in lines if line["variant"] == "main"] == [*AWKWARD, ""]
    assert lines[1]["values"]["input"] == AWKWARD[0] and lines[1]["checks"][0]["status"] == "failed"


async def test_csv_starts_no_formula_and_keeps_numbers(report):
    with (await report(".csv")).open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["variant"] == "main"]
    assert [row["text"] for row in rows] == [*AWKWARD[:2], "'=1+1", *AWKWARD[3:], ""]
    assert (rows[2]["input"], rows[-1]["status"]) == ("'=1+1", "error")


@pytest.mark.parametrize(("fields", "counts"), [({}, [(0, 1, 0), (4, 1, 0)]), ({"checks": []}, [(0, 1, 6)] * 2)])
async def test_junit_is_read_by_another_parser(report, fields, counts):
    suites = list(JUnitXml.fromfile(str(await report(".xml", **fields))))
    assert [(each.failures, each.errors, each.skipped) for each in suites] == counts
    for suite in suites:
        suite.update_statistics()  # from the tests themselves
    assert [(each.failures, each.errors, each.skipped) for each in suites] == counts
    assert len({test.name for test in suites[0]}) == 7


async def test_labels_are_confused_only_where_they_recur(services, server, connect):
    connect("vllm")
    server.script = [lambda body: says(asked(body).split()[0])]
    pairs = [("a", "a"), ("b", "a"), ("b", "b"), ("Sorry", "b")]
    cases = [{"input": f"{given} {n}", "expected": expected} for n, (given, expected) in enumerate(pairs)]
    results = (await evaluated(services, cases=cases)).results
    confusion = confusion_of(results, 0)
    assert [[confusion.count(row, given) for given in confusion.given] for row in "ab"] == [[1, 1, 0], [0, 1, 1]]
    assert confusion_of((await evaluated(services, cases=words(4))).results, 0) is None
    chart = chart_of(results, summarise(results), "cost")
    assert [(point.x, point.y, point.description) for point in chart.points] == [(0, 0.5, "50.0%, free")]


@pytest.mark.parametrize("rates", [[0.5, 0.6, 0.52, 0.38, 0.9], [1] * 5, [0] * 5, [0.1, 0.9, 0.5, 0.5, 0.5, 0.6, 0.8]])
def test_labels_of_near_points_stay_apart_and_the_best_are_kept(rates):
    chart = Chart("", tuple(Point("", 0.9 + n / 100, y, y, y, "") for n, y in enumerate(rates)), (), ())
    heights = chart.label_heights(0.4, 0.24)
    assert [rates[index] for index in heights] == sorted(rates, reverse=True)[:5]
    assert all(0 <= lower <= upper - 0.239 <= 0.761 for upper, lower in pairwise(heights.values()))
    assert chart.label_heights(0.001, 0.24) == dict(enumerate(rates))
