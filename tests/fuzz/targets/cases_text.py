"""CSV, TSV, JSON, JSON Lines and YAML. The first byte chooses the format and how to read it."""

import re

from tests.fuzz.targets._cases import check_cases

_READINGS = [
    *((name, {}) for name in ("c.csv", "c.tsv", "c.json", "c.jsonl", "c.yaml")),
    ("c.csv", {"header_row": 0}),
    ("c.csv", {"header_row": 2, "separator": " ", "map": {"Text": "input", "x": ""}}),
    ("c.csv", {"separator": "none", "encoding": "utf-16"}),
]
_CHECKS = '[{"type": "not-regex", "value": "a", "extract": {"regex": "b"}}, {"type": "length", "max": 2.5}]'
_TEST = '{"vars": {"input": "a"}, "assert": [{"type": "latency", "threshold": 100, "metric": "m"}]}'
# The parsers underneath are in C, where coverage guides nothing, so one rare byte stands for each of these.
_RARE_BYTE = re.compile(rb"[\x10-\x19]")
_ODD = [rb"\ud800", rb"\r", rb"\u0000", b"9" * 400, b"null", b"[]", b"{}", b"%c0%80", "²".encode(), "＿＿".encode()]

SEEDS = [
    b'\0Title\n\ninput,n,flag,rows,,input\n"a ""b""\nc",1.5,yes,"[1, {}]",x\n',
    b'\0sep=;\n__id;__tags;__must_pass;__turns;__desk\n1;a,b;x;"[""a"", ""b""]";text\r\n',
    b"\0input, __expected, __expected2\na, similar(0.8): b, contains-any: a\nb, is-json: {}, latency(15)\n",
    "\0input;größe\né;是\n".encode("gb18030"),
    b"\0" + "input|n\na|1\n".encode("utf-16"),
    f'\1input\t__checks\n"a\t{_CHECKS}\n'.encode(),
    f'\2```json\n{{"v": 1, "cases": [{{"input": "\\ud83d", "n": 1e3, "__checks": {_CHECKS}}}, null]}}\n```'.encode(),
    f'\3{_TEST}\n\n{{"input": [1], "__turns": ["a"], "__desk": {{"a": "b"}}, "__tags": [1], "__id": 2}}\n'.encode(),
    b"\4tests:\n- &a {input: !!str 1, n: 007, rows: &b [x, null]}\n- <<: [*a]\n  input: |\n    a\n  ? *b\n  : 1\n",
    f"\4---\n{_TEST}\n---\n__checks: [{{type: number, value: 1, tolerance: 0.10, not: yes}}]\n...\n".encode(),
    b'\3{"\x10": \x14, "__expected": "one-of: a\x11b", "__checks": [{"type": "length", "max": 1, "name": "\x12"}]}',
    b"\5a,b\nc,d,e\n",
    b'\6Title\nText x\n"a b" c\n',
    b"\7" + "input\na,b\n".encode("utf-16"),
]


def check(data):
    name, reading = _READINGS[data[0] % len(_READINGS) if data else 0]
    check_cases(name, _RARE_BYTE.sub(lambda found: _ODD[found[0][0] - 0x10], data[1:]), **reading)
