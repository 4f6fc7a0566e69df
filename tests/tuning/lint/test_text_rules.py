import pytest


def text_of(project, layer="system"):
    return project.blocks(layer)[0].text


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("Be\u200b brief\ufeff.", "Be brief."),
        ("pass\u200dword soft\xadware", "password software"),
        ("请\u200b简短\u200c回答", "请简短回答"),
        ("Hi\U000e0068\U000e0069", "Hi"),
        ("one\u2028two \u202eowt", "one\ntwo owt"),
        ("😀\ufe0f\ufe01\ufe02", "😀\ufe0f"),
    ],
)
def test_invisible_characters_are_removed(fixed, text, clean):
    assert text_of(fixed({"system": text})) == clean


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 🏳\ufe0f\u200d🌈 1\ufe0f\u20e3 🙂\u200d↔\ufe0f",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "من می\u200cخواهم\u200f \u2066JSON\u2069",
        "请\u3000回答，葛\U000e0100。",
        "क्\u200dष ภาษา\u200bไทย",
        "Prix\xa0: 5\u202f€\tnet\r\n",
        "{{ input | replace('\u200b', '') }} {\u200b{",
    ],
)
def test_characters_that_have_a_job_stay(rules, text):
    assert rules({"system": text}, {"input": "a value is data\u200b"}) == []


def test_an_invisible_character_in_an_example_is_placed(lint, fixed):
    layers = {"instruction": [{"examples": [{"input": "a", "output": "b"}, {"input": "c", "output": "d\u200b"}]}]}
    [finding] = lint(layers)
    assert (finding.place, finding.location.side) == ("Instruction, example 2", "output")
    assert "U+200B zero width space" in finding.message
    assert fixed(layers).blocks("instruction")[0].examples[1].output == "d"


@pytest.mark.parametrize(
    ("text", "closed"),
    [
        ("Read:\n<doc>\n{{ input }}\nSum it up.", "Read:\n<doc>\n{{ input }}\n</doc>\nSum it up."),
        ('<doc id="1">{{ input }} Go.', '<doc id="1">{{ input }}</doc> Go.'),
        ("Hello.\n<rules>\nBe brief.\n", "Hello.\n<rules>\nBe brief.\n</rules>\n"),
        ("<rules>\n\nBe brief.", "<rules>\n\nBe brief.\n</rules>"),
        ("<规则>\n简短。", "<规则>\n简短。\n</规则>"),
        ("```sql\n{{ input }}\nExplain it.", "```sql\n{{ input }}\n```\nExplain it."),
        ("```\na\n```\n````\nb\n```", "```\na\n```\n````\nb\n```\n````"),
    ],
)
def test_what_is_left_open_is_closed(fixed, text, closed):
    assert text_of(fixed({"system": text})) == closed


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("Hi\n<document>\nText\n</documents>", 2, "is closed as </documents>"),
        ("{{ input }}\n</doc>", 2, "never opened"),
        ("<a>\n<b>\n{{ input }}\n</a>", 2, "<b> is never closed"),
        ("{% if input %}\n<doc>\n{{ input }}{% endif %}", 2, "<doc> is never closed"),
    ],
)
def test_a_tag_without_its_other_half_is_placed(lint, text, line, words):
    [finding] = lint({"system": text})
    assert (finding.rule, finding.location.line) == ("unclosed-tag", line)
    assert words in finding.message


@pytest.mark.parametrize(
    "layers",
    [
        {"system": "Keep a < b and b > c, or a<b and c>d. Use List<String>. Mail <me@example.org>."},
        {"system": "Put the answer in <answer> tags, and stop at </think>.\n<answer> tags hold no prose."},
        {"system": "Reply in this form:\n<label>\n<reason>\nBe brief."},
        {"system": "Reply with one line.\n<label>"},
        {"system": "<doc>\nThe <doc> tag holds it.\n</doc>\n<br>\n<img src=a.png/>\nBye"},
        {"system": ["<doc>", "{{ input }}"], "purpose": "</doc>"},
        {"system": "{% if input %}\n<a>\n{% else %}\n<a id='2'>\n{% endif %}x\n</a>"},
        {"system": "```html\n<div>\nunfinished\n```"},
        {"purpose": "{{ input }}\n<answer>", "prefix": "<answer>\nIt is"},
        {"prefix": "```python"},
        {"prefix": "```json\n"},
        {"purpose": "{{ input }}\n```sql\n"},
        {"system": "Wrap it in ``` marks, as in ```x```. Never write ```\nTitle\n~~~~~\nText"},
        {"system": "Code: ```python\nx = 1\n```\nDone"},
        {"system": "```python\n{{ input }}```\nDone"},
        {"system": "````markdown\n```python\nx\n```\n````\n```md\n```py\nx\n```\n```\nDone"},
        {"system": '```python title="a.py"\nx\n```\nDone'},
    ],
)
def test_tags_and_fences_that_are_fine_stay_quiet(rules, layers):
    assert rules(layers, {"input": "<doc>\n```\nA value is data."}) == []


def test_a_tag_right_after_the_examples_is_seen(lint):
    [finding] = lint(
        {"instruction": [{"examples": [{"input": "<a>\nb", "output": "```"}]}], "purpose": "<q>\n{{ input }}"}
    )
    assert (finding.rule, finding.place) == ("unclosed-tag", "Purpose, line 1")


@pytest.mark.parametrize("prefix", ["Step 1: ", "Step 1:\n"])
def test_a_prefix_is_trimmed(fixed, prefix):
    assert text_of(fixed({"prefix": prefix}), "prefix") == "Step 1:"


def test_whitespace_that_a_value_ends_the_prefix_with_has_no_fix(lint):
    [finding] = lint({"prefix": "{{ input }}"}, {"input": "So "})
    assert (finding.rule, finding.fix) == ("prefix-whitespace", None)


def test_a_stop_text_in_the_prefix_is_found(lint, rules, fixed):
    assert fixed({"prefix": "Q: x\nA:"}, params={"stop": ["Q:", "END"]}).params.stop == ["END"]
    [finding] = lint({"prefix": "One\nTwo"}, models=[{"model": "local/smollm2-360m", "params": {"stop": "\n"}}])
    assert (finding.rule, finding.fix) == ("stop-in-prefix", None)
    assert "“\\n”" in finding.message
    assert rules({"prefix": "A:"}, params={"stop": ["Q:", "A:B"]}) == []


def test_a_fence_as_stop_text_matters_only_where_the_prefix_is_emulated(rules):
    fields = {"layers": {"prefix": "```sql"}, "params": {"stop": "```"}}
    assert rules(**fields) == []
    assert rules(**fields, models=["openai/gpt-4o"]) == ["stop-in-prefix"]
