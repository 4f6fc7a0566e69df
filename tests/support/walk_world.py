"""What the random walk meets: files, awkward texts, and a model of many moods."""

import json
import math
import random
import threading
import time

from PySide6.QtGui import QImage

from tests.support.evaluations import EQUALS, LOUD, words
from tests.support.projects import write_project
from tests.support.rounds import ADD, calls, code
from tests.support.server import Reply, delta, event, fails, says

NUMBERS = ("0", "1", "2", "3", "12", "0.5", "-1", "1e999", "nan", "٣", "²", "99999999999999999999")
# None holds a host or an absolute path.
TEXTS = (
    *NUMBERS,
    *("Shout.", "Be kind.", "name", "input", "expected", "main", "loud", "tiny", "test/tiny", "zh", "notes.txt", "w1"),
    *("", " ", "\n", "a\n\nb\n", "\t", "a\tb\nc\td", "a\r\nb\r", "a\u2028b\u2029", "\x00", "\x1b[31m"),
    *("桌子上的笔", "👩‍👩‍👧 e\u0301", "\u202eשלום", "İß", "<b>&amp; <img src=x>", "&&Save", "%s %1 {0} {name}", "=1+1"),
    *("\ufeff\u200b\xa0", "{{", "http://["),
    *("{{ input }}", "{{ in", "{% if x %}", "{{ 1 / 0 }}", "{{ a.b[0] }}", "{% for x in xs %}{{ x }}{% endfor %}"),
    *('{% include "notes.txt" %}', "{# #}", "{}", "[]", "null", '{"a": [1, null]}', '{"type": "object"}', '"\\ud800"'),
    *('[{"role": "user", "content": "Hi"}]', "(", "[a-", "$.a[", "\\", "'\"", "a/b", "a.py:f", "SELECT 1", "```\n"),
    *("word " * 600, "x" * 3000, "line\n" * 120),
)  # fmt: skip

_FILES = {
    "notes.txt": "Plain notes.\n",
    "empty.txt": "",
    "main.py": "def add(a, b):\n    return a + b\n",
    "cases.csv": 'input;expected\nw1;w1\n"two\nlines";007\n',
    "cases.jsonl": '{"input": "a", "expected": "a"}\n{"input": [1], "other": null}\n',
    "broken.json": '{"format": 1, "layers": ',
    "list.json": "[1, 2]",
    "hello.prompty": "---\nname: Hello\n---\nsystem:\nBe brief.\n\nuser:\n{{ question }}\n",
    "Modelfile": 'FROM tiny\nSYSTEM """Be brief."""\nPARAMETER mirostat 1\n',
    "桌 & <b>.md": "# 桌子\n",
    "fake.png": "Not a picture.",
}


def furnish(folder):
    folder.mkdir()
    for name, text in _FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "binary.dat").write_bytes(bytes(range(256)))
    picture = QImage(8, 8, QImage.Format_RGB32)
    picture.fill(0)
    picture.save(str(folder / "dot.png"))


def fresh_projects(folder, mark):
    """Two that are ready to run, with prompts that no cache has seen."""
    examples = {"examples": [{"input": "a", "output": "A"}, {"input": "b", "output": "B"}]}
    return [
        write_project(
            folder / f"agent {mark}.json",
            {"system": f"You add numbers. {mark}", "purpose": "{{ input }}"},
            models=["test/tiny"],
            variables={"input": "2 and 3"},
            tools=[ADD],
            agent={"protocol": "native"},
            cases=words(2),
            checks=[{"type": "rubric", "value": "It is polite.", "model": "test/large"}],
            session={"desk": {"original": {"main.py": _FILES["main.py"]}}},
        ),
        write_project(
            folder / f"words {mark}.json",
            {"system": f"Be kind.\n\nRule {mark}.", "instruction": ["Repeat.", examples], "purpose": "{{ input }}"},
            models=["test/tiny", "test/large"],
            variables={"input": "w0"},
            variants=LOUD,
            cases=words(21, capitals=14),
            checks=EQUALS,
        ),
    ]


class _Pause(threading.Event):
    def wait(self, timeout=None):
        time.sleep(0.05)


def _slowly(reply):
    return Reply([each for part in reply.parts for each in (_Pause(), part)], reply.status)


def _token(text):
    odds = [{"token": each, "logprob": math.log(0.4)} for each in (text, "other")]
    logprobs = {"content": [{**odds[0], "top_logprobs": odds}]}
    return event({"choices": [{"delta": {"content": text}, "logprobs": logprobs}]})


_REPLIES = (
    says("# Title\n\n", "*One* [link](notes.txt) ![picture](dot.png)\n\n", "| a | b |\n|-|-|\n| 1 | 2 |\n"),
    says(*["word 👩‍👩‍👧\r\n"] * 40),
    says("<think>Hm", ".</think>", '{"n": 4}'),
    says('{"input": "new", "expected": "new"}\n', '{"input": 2}\n{"inp'),
    says(_token("red "), _token("pen")),
    says("Thought: I add.\nAction: add\nAction Input: {}"),
    says("Cut", finish="length"),
    says(),
    code("def add(a, b):\n    return b + a"),
    calls(("add", {"a": 2, "b": 3}), ("unknown", "{")),
    fails(400, "<b>No.</b>"),
    fails(401, "No key."),
    fails(429, "Later.", {"Retry-After": "1"}),
    Reply([delta("Half")]),
)


def moody_model(seed):
    """Mostly of use, so that evaluations and searches get somewhere, and often slow."""
    chance = random.Random(seed)

    def reply(body):
        said = json.dumps(body)
        last = str((body.get("messages") or [{}])[-1].get("content"))[:200]
        if chance.random() < (0.05 if last[:1] == "w" else 0.5):
            chosen = chance.choice(_REPLIES)
        elif "VERDICT" in said:
            chosen = says(chance.choice(["VERDICT: PASS", "VERDICT: FAIL"]))
        elif "new text alone" in said:
            chosen = says("```\n", "Shout.", "\n```")
        elif "def add" in said:
            chosen = code(f"def add(a, b):\n    return a + b + {chance.randrange(9)}")
        else:
            chosen = says(last.upper() if "Shout." in said else last)
        return _slowly(chosen) if chance.random() < 0.3 else chosen

    return reply
