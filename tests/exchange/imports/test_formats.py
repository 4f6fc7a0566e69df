"""LangChain, Langfuse, GitHub, llm, Modelfile, deskllm and plain text."""

import pytest

from workbench.exchange.imports.conversion import convert_text

PNG = b"\x89PNG\r\n\x1a\n and so on"
HISTORY = [{"role": "user", "content": "hi"}]


def node(kind, **fields):
    return {"lc": 1, "type": "constructor", "id": ["langchain", kind], "kwargs": fields}


def speaking(who, template, engine="f-string"):
    return node(f"{who}MessagePromptTemplate", prompt=node("PromptTemplate", template=template, template_format=engine))


def test_langchain_with_each_engine_and_its_model(imported, saved, sent):
    shape = node("ChatPromptTemplate", messages=[speaking("Human", "{q}?"), speaking("AI", "{a}")])
    messages = [
        speaking("System", '{{"a":{{{price:.2f}}}}} {{{{ {shop}'),
        node("SystemMessage", content="{literal}"),
        node("FewShotChatMessagePromptTemplate", examples=[{"q": "1+1", "a": 2}], example_prompt=shape),
        node("MessagesPlaceholder", variable_name="talk", optional=True),
        speaking("Human", "{{#xs}}{{.}},{{/xs}}", "mustache"),
        speaking("AI", "{{ shop | upper }}", "jinja2"),
    ]
    prompt = node("ChatPromptTemplate", messages=messages, partial_variables={"shop": "Ann", "talk": []})
    model = node(
        "ChatAnthropic", model="claude-haiku-4-5", temperature=0, api_key={"lc": 1, "type": "secret", "id": ["K"]}
    )
    result = imported("a.json", node("RunnableSequence", first=prompt, middle=[model], last=node("StrOutputParser")))
    project = saved(result)
    assert (result.format, project["models"]) == ("langchain", ["anthropic/claude-haiku-4-5"])
    assert (project["params"], project["variables"]) == ({"temperature": 0}, {"shop": "Ann"})
    assert {"examples": [{"input": "1+1?", "output": "2"}]} in project["layers"]["instruction"]
    assert sent(result, price=2, xs=["p", "q"], talk=HISTORY) == [
        *(("system", '{"a":{2.00}} {{ Ann'), ("system", "{literal}"), ("user", "1+1?"), ("assistant", "2")),
        *(("user", "hi"), ("user", "p,q,"), ("prefix", "ANN")),
    ]
    assert "StrOutputParser" in result.dropped[-1]


def test_langchains_older_few_shot_file(imported, beside, sent):
    beside("examples.json", [{"word": "{{ up }}", "opposite": "down"}])
    beside("shape.yaml", "_type: prompt\ntemplate: '{word} -> {opposite}'")
    text = (
        "_type: few_shot\nprefix: Flip.\nsuffix: '{word} ->'\nexamples: examples.json\nexample_prompt_path: shape.yaml"
    )
    assert sent(imported("a.yaml", text), word="in") == [("user", "Flip.\n\n{{ up }} -> down\n\nin ->")]


def test_langfuse(imported, saved, sent):
    chat = [
        {"role": "system", "content": '{"a":{{ a }}} {{{a}}} {{ not one }} {% x'},
        {"type": "placeholder", "name": "talk"},
    ]
    first = {
        "name": "p",
        "type": "chat",
        "version": 2,
        "prompt": chat,
        "config": {"model": "gpt-4o", "top_p": 1, "own": 1},
    }
    result = imported("a.json", [first, {"name": "p", "type": "text", "version": 1, "prompt": "Old {{a}}"}])
    assert (result.format, saved(result)["params"]) == ("langfuse", {"top_p": 1})
    assert sent(result, a=1, talk=HISTORY) == [("system", '{"a":1} 1 {{ not one }} {% x'), ("user", "hi")]
    assert sent(result, "v1", a=1, talk=HISTORY) == [("user", "Old 1")]
    assert "“v1”" in result.dropped[0] and "config.own" in result.dropped[1]
    assert imported("one.json", first).format == "langfuse"


def test_github(imported, saved, sent):
    result = imported(
        "a.prompt.yml",
        """
        model: openai/gpt-4o
        modelParameters: {maxTokens: 9, topP: 0.50}
        responseFormat: json_schema
        jsonSchema: '{"name": "a", "schema": {"type": "object"}}'
        messages: [{role: user, content: "Sort {{the-item}}"}]
        testData: [{the-item: lamp, expected: B}]
        evaluators:
          - {name: Right, string: {equals: "{{expected}}", endsWith: "."}}
          - {name: Fluent, uses: github/fluency}
        """,
    )
    project = saved(result)
    assert (result.format, project["params"]) == ("github", {"top_p": 0.5, "max_tokens": 9})
    assert (project["output_schema"], project["cases"]) == ({"type": "object"}, [{"the_item": "lamp", "expected": "B"}])
    assert [(check["type"], check["value"]) for check in project["checks"]] == [
        ("equals", "{{ expected }}"),
        ("regex", r"\.\s*\Z"),
    ]
    assert sent(result) == [("user", "Sort lamp")] and "Fluent" in result.dropped[-1]


def test_llm(imported, beside, saved, sent):
    beside("style.txt", "No {{ jargon }}.")
    text = "model: gpt-4o\nsystem: Be ${voice}ish for $$5 or $6 {{ x }}\nprompt: Sum up\ndefaults: {voice: elf}\n"
    result = imported(
        "a.yaml", text + "options: {seed: 1}\nsystem_fragments: [style.txt]\nfunctions: 'raise SystemExit'"
    )
    assert (result.format, saved(result)["params"]) == ("llm", {"seed": 1})
    assert sent(result, input="this") == [
        ("system", "No {{ jargon }}.\n\nBe elfish for $5 or $6 {{ x }}"),
        ("user", "Sum up\nthis"),
    ]
    assert len(result.dropped) == 1 and "code" in result.dropped[0]
    assert sent(imported("b.yaml", "Say $input twice"), input="a") == [("user", "Say a twice")]


def test_modelfile(saved, sent):
    result = convert_text(
        '# A comment\nFROM llama3.2:3b\nPARAMETER num_predict 9\nparameter stop "<end> "\nPARAMETER stop END\n'
        'PARAMETER num_ctx 4096\nSYSTEM """\nSay "{{ .X }}".\n# Kept\n"""\nTEMPLATE {{ .Prompt }}\n'
        'MESSAGE user Is it?\nMESSAGE assistant """Yes"""\n'
    )
    project = saved(result)
    assert (result.format, project["models"]) == ("modelfile", ["ollama/llama3.2:3b"])
    assert project["params"] == {"max_tokens": 9, "stop": ["<end> ", "END"], "extra": {"options": {"num_ctx": 4096}}}
    talk = [("user", "Is it?"), ("assistant", "Yes"), ("user", "Hi")]
    assert sent(result, input="Hi") == [("system", 'Say "{{ .X }}".\n# Kept'), *talk]
    assert [sentence[:8] for sentence in result.dropped] == ["TEMPLATE"]


def test_deskllm(imported, beside, saved, sent):
    beside("pictures/dot.png", PNG)
    flat = {"name": "qwen3:8b", "temperature": 0, "timeout": 5, "extra": {"top_k": 4}, "colour": "red"}
    flat |= {"system_prompt": ["Line 1", "Line 2"], "current_desk_screenshot_prompt": [{"image": "pictures/dot.png"}]}
    result = imported("a.json", flat | {"variables": {"input": "Hi"}})
    project = saved(result)
    assert (result.format, project["models"], result.files) == (
        "deskllm",
        ["ollama/qwen3:8b"],
        {"pictures/dot.png": PNG},
    )
    assert project["params"] == {"temperature": 0, "timeout": 5, "extra": {"top_k": 4}}
    assert sent(result)[0] == ("system", "Line 1\nLine 2") and result.dropped == (
        "“colour” has no place in a project.",
    )
    assert saved(imported("b.json", flat | {"name": "vllm/a/b"}))["models"] == ["vllm/a/b"]
    assert saved(imported("c.json", flat | {"model": "mine/m"}))["models"] == ["mine/m"]


@pytest.mark.parametrize(
    "text",
    [
        "Rules\n---\nBe brief.\nuser: hello\nassistant:\nhi",
        "---\nA rule above, and below: none.\n\nMore\n---\nText",
        "From Rome\nto Paris",
        "curl is a tool. Explain:\ncurl https://a.invalid -d '{}'",
        '{"shelf": 2} is the shape of your answer.',
        "[Role] You count ${#xs} {% odd {{ a.b }}",
        "Task: sort things\nTone: dry",
    ],
)
def test_ordinary_text_is_not_mistaken_for_structure(text, sent):
    result = convert_text(text)
    assert (result.format, sent(result, input="Hi")) == ("text", [("system", text), ("user", "Hi")])


def test_a_text_with_variables_is_the_purpose(imported, saved, sent):
    result = imported("a.md", '---\nname: Shelves\n---\nAnswer as {"shelf":{"row":2}} or {} for {{{ item }}}.\n')
    assert saved(result)["name"] == "Shelves"
    assert sent(result, item="{{ lamp }}") == [("user", 'Answer as {"shelf":{"row":2}} or {} for {{{ lamp }}}.')]
