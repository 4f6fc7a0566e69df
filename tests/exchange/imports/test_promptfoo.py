import pytest

from workbench.cases.load import load_cases


def test_prompts_providers_and_tests(imported, beside, saved, sent):
    beside("two.txt", "Short: {{ text | dump }}\n---\n{{ (style | load).tone }} {{ text.length }}\n")
    beside("notes.txt", "Be fair.\n")
    result = imported(
        "promptfooconfig.yaml",
        """
        description: Sorter
        prompts:
          - '[{"role": "system", "content": "{{notes}}"}, {"role": "user", "content": "{{text}}"}]'
          - file://two.txt
          - {id: "file://make.py:prompt", label: coded}
        providers:
          - {id: "openai:chat:gpt-4o", config: {temperature: 0, max_tokens: 9, apiKey: made-up-key-1234}}
          - {id: "ollama:chat:qwen3:8b", config: {temperature: 0}}
          - exec:./answer.sh
        defaultTest:
          vars: {notes: file://notes.txt, style: '{"tone": "dry"}'}
          assert: [{type: latency, threshold: 1500}, {type: javascript, value: output.length > 1}]
        tests:
          - description: lamp
            vars: {text: lamp, style: '{"tone": "wet"}'}
            assert: [{type: not-icontains, value: "{{text}}", weight: 2}, {type: word-count, value: {max: 5}}]
          - vars: {text: [pen, cup]}
        """,
    )
    project = saved(result)
    assert (result.format, project["name"], project["params"]) == ("promptfoo", "Sorter", {"temperature": 0})
    assert project["models"] == [{"model": "openai/gpt-4o", "params": {"max_tokens": 9}}, "ollama/qwen3:8b"]
    assert project["checks"] == [{"type": "latency", "max": 1.5}]
    assert project["cases"][0]["__checks"] == [
        {"type": "contains", "not": True, "value": "{{text}}", "ignore_case": True},
        {"type": "length", "max": 5, "unit": "words"},
    ]
    assert [(case["text"], case["style"][10:13]) for case in project["cases"]] == [
        ("lamp", "wet"),
        ("pen", "dry"),
        ("cup", "dry"),
    ]
    assert sent(result) == [("system", "Be fair."), ("user", "lamp")]
    assert [sent(result, name) for name in project["variants"]] == [[("user", 'Short: "lamp"')], [("user", "wet 4")]]
    words = ("apiKey", "“exec”", "make.py", "“javascript” is code", "weight")
    assert all(word in sentence for word, sentence in zip(words, result.dropped, strict=True))
    assert "made-up" not in str([project, result.dropped])


def test_tests_from_files(imported, beside, saved):
    beside("a.csv", 'text;__expected;__expected2;__description\n007;contains: 7;fn: true;first\n"a;b";;;\n')
    beside("more/b.yaml", "- vars: {text: '{{ \"{{\" }} x }}'}\n- text: '{{ other }}'")
    result = imported("a.yaml", "prompts: ['{{text}}']\ntests: [file://a.csv, 'file://more/*.yaml', file://gone.csv]")
    assert saved(result)["cases"] == [
        {"__id": "first", "text": "007", "__checks": [{"type": "contains", "value": "7"}]},
        *({"text": text} for text in ("a;b", "{{ x }}", "{{ other }}")),
    ]
    assert len(load_cases(result.project, saved.path.parent, ["text"]).cases) == 4
    words = ("semicolon", "“fn” is code", "stay as text", "gone.csv does not exist")
    assert all(word in sentence for word, sentence in zip(words, result.dropped, strict=True))


@pytest.mark.parametrize(
    ("loop", "turns"),
    [
        ('{"role": "{{m.role}}", "content": {{m.content | dump}}},', "[{role: user, content: hi}]"),
        ("{{ m | dump }},", "[{role: user, content: hi}]"),
        ('{% for who, text in m %}{"role": "{{who}}", "content": {{text | dump}}},{% endfor %}', "[{user: hi}]"),
    ],
)
def test_a_loop_over_messages_is_a_history(loop, turns, imported, beside, sent):
    last = '{"role": "user", "content": {{ q | dump }}}, {"role": "assistant", "content": "{\\"{{ q }}\\n"}'
    beside("p.json", '[{"role": "system", "content": "S"}, {% for m in talk %}' + loop + "{% endfor %}" + last + "]")
    result = imported("a.yaml", f"prompts: [file://p.json]\ntests: [{{vars: {{q: why, talk: {turns}}}}}]")
    assert sent(result) == [("system", "S"), ("user", "hi"), ("user", "why"), ("prefix", '{"why\n')]


def test_nothing_is_read_outside_the_folder_or_from_the_environment(imported, beside, saved, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "private words")
    (tmp_path / "outside.txt").write_text("private words")
    beside(".env", "private words")
    values = f"{{a: 'file://../outside.txt', b: 'file://{tmp_path.as_posix()}/outside.txt', c: 'file://.env'}}"
    result = imported("a.yaml", "prompts: ['{{ env.PRIVATE }}']\ntests:\n- vars: " + values)
    assert "private words" not in str([saved(result), result.dropped, result.files])
    assert len(result.dropped) == 4
