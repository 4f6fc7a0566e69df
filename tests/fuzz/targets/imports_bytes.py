"""Any bytes, as a file or pasted. The first byte chooses the file's name."""

from tests.fuzz.importing import BODIES, DOCUMENTS, as_yaml, check_import, written

NAMES = ("", "a.json", "a.jsonl", "a.yaml", "a.prompty", "a.prompt", "Modelfile", "a.sh", "a.md")
_BODY = '{"model": "gpt-4o", "messages": [{"role": "user", "content": "Hi $NAME"}]}'
_TEXTS = [
    (
        "a.sh",
        f"export API_KEY=a1\ncurl https://u:p@api.openai.com/v1/chat/completions?key=a -H 'A: b' \\\n -d '{_BODY}'",
    ),
    ("", f"a=$(curl -sd @- localhost:11434/api/chat <<'END'\n{_BODY}\nEND\n)"),
    ("", """curl 'http://[::1]:1/models/a:b' --data-raw $'{"contents": "\\u00e9\\x41\\101"}'"""),
    ("", 'curl ^"http://a.invalid^" ^\n --json ^"^{^\\^"prompt^\\^": 1^}^"'),
    ("", "const messages = [{role: 'user', content: `Hi\n\\``, a: null}, // b\n];"),
    ("", "```python\nmessages = [{'role': 'user', 'content': ('a' 'b'), 'a': (1, -2.0)}]\n```"),
    ("Modelfile", 'FROM phi4\n# a\nPARAMETER stop "a"\nPARAMETER top_k 1\nSYSTEM """\nHi\n"""\nMESSAGE user Hi\n'),
    ("a.yaml", "prompts: [&a Hi, *a]\ndefaultTest: &b {vars: {a: 1.5e3}}\ntests:\n- <<: *b\n  description: !!str a"),
    ("a.md", "---\nname: a\n---\nSort {{ input }} as {one}."),
    *((name, (written if "json" in name else as_yaml)(name, document)) for name, document in DOCUMENTS),
    *BODIES.items(),
]
SEEDS = [bytes([NAMES.index(name)]) + text.encode() for name, text in _TEXTS]


def check(data):
    name = NAMES[data[0] % len(NAMES)] if data else ""
    check_import(name, data[1:] if name else data[1:].decode(errors="surrogateescape"))
