"""Prompty and Dotprompt, whose messages are cut out of one template."""

import pytest

PNG = b"\x89PNG\r\n\x1a\n and so on"
HISTORY = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "user:\nhello"}]
TALK = [("user", "hi"), ("assistant", "user:\nhello")]


def test_prompty_1(imported, beside, saved, sent, monkeypatch):
    monkeypatch.setenv("SHOP", "from the environment")
    beside("sample.json", {"question": "Why?", "shop": "${env:SHOP}"})
    result = imported(
        "a.prompty",
        """
        ---
        name: Helper
        model:
          configuration: {type: openai, name: gpt-4o, api_key: made-up-key-1234}
          parameters: {temperature: 0.70, max_tokens: 9, presence_penalty: 1}
        sample: ${file:sample.json}
        ---
        {% set tone = "kind" %}
        system:
        Work for {{shop}}. {% raw %}{{ raw }}{% endraw %}

        {% for turn in history %}
        {{turn.role}}:
        {{turn.content}}
        {% endfor %}
        # User:
        Be {{ tone }}: {{question}}
        """,
    )
    project = saved(result)
    assert (result.format, project["name"], project["models"]) == ("prompty", "Helper", ["openai/gpt-4o"])
    assert project["params"] == {"temperature": 0.7, "max_tokens": 9, "extra": {"presence_penalty": 1}}
    assert sent(result, history=HISTORY) == [
        ("system", "Work for ${env:SHOP}. {{ raw }}"),
        *TALK,
        ("user", "Be kind: Why?"),
    ]
    assert "made-up" not in str([project, result.dropped]) and len(result.dropped) == 2


def test_prompty_2(imported, saved, sent):
    result = imported(
        "a.txt",
        """
        ---
        model: {id: claude-haiku-4-5, provider: anthropic, options: {maxOutputTokens: 9, topK: 4}}
        inputs:
          - {name: talk, kind: thread}
          - {name: question, kind: string, default: "Why?"}
        outputs:
          - {name: score, kind: float, required: true}
        tools:
          - {name: find, kind: function, parameters: [{name: q, kind: string, required: true}]}
          - {name: files, kind: mcp}
        template: {format: {kind: mustache}}
        ---
        system:
        Grade.
        {{talk}}
        user:
        {{{question}}}
        """,
    )
    project = saved(result)
    assert project["params"] == {"max_tokens": 9, "extra": {"top_k": 4}}
    assert project["output_schema"]["properties"] == {"score": {"type": "number"}}
    assert project["tools"][0]["parameters"]["required"] == ["q"] and "mcp" in result.dropped[0]
    assert sent(result, talk=HISTORY) == [("system", "Grade."), *TALK, ("user", "Why?")]


def test_a_condition_may_hold_whole_messages(imported, sent):
    body = "system:\nS\n{% if long %}\nuser:\nQ\nassistant:\nA\n{% else %}\nsystem:\nShort\n{% endif %}\nuser:\nGo\n"
    result = imported("a.prompty", body)
    assert sent(result, long=True) == [("system", "S"), ("user", "Q"), ("assistant", "A"), ("user", "Go")]
    assert sent(result, long=False) == [("system", "S"), ("system", "Short"), ("user", "Go")]
    assert result.dropped == ()


def test_a_loop_of_messages_is_listed_with_its_line(imported):
    result = imported("a.prompty", "---\nname: a\n---\nuser:\nGo\n{% for x in xs %}\nuser:\n{{x}}\n{% endfor %}")
    assert "“for” in line 6" in result.dropped[0]


def test_prompty_pictures(imported, beside, sent):
    beside("dot.png", PNG)
    result = imported(
        "a.prompty", "---\nsample: {photo: dot.png}\n---\nuser:\nA ![](dot.png) B ![x]({{photo}}) ![](no.png)"
    )
    [(_, parts)] = sent(result)
    assert [part.get("text", "picture") for part in parts] == ["A ", "picture", " B ", "picture", " ![](no.png)"]
    assert list(result.files.values()) == [PNG]


VALUES = {"a": "<A>", "no": "", "xs": ["p", "q"], "o": {"items": "I", "k": 1}, "os": [{"n": 1}, {"n": 2}], "my-x": 1}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{a}} {{{a}}} {{& a}} {{o.items}} {{xs.[1]}} {{xs.length}}", "<A> <A> <A> I q 2"),
        ("{{#if no}}1{{else if a}}2{{else}}3{{/if}}{{#unless no}}4{{/unless}}{{#if unset}}5{{/if}}", "24"),
        ("{{#each xs}}{{@index}}{{this}}{{../a}}{{#unless @last}},{{/unless}}{{/each}}", "0p<A>,1q<A>"),
        ("{{#each os as |x i|}}{{#each @root.xs}}{{x.n}}{{.}}{{/each}}{{i}}{{n}}{{/each}}", "1p1q012p2q12"),
        ("{{#each o}}{{@key}}={{this}};{{/each}}{{#each unset}}x{{else}}none{{/each}}", "items=I;k=1;none"),
        ("{{#with o}}{{k}}{{/with}} {{#ifEquals o.k 1}}yes{{/ifEquals}} {{lookup xs 0}}", "1 yes p"),
        ("{{json xs}} {{json o indent=1}}", '["p", "q"] {\n "items": "I",\n "k": 1\n}'),
        ("a\n  {{#if a}}\n b\n  {{/if}}\n{{! gone }}\nc  {{~a~}}  \n d{{!-- }} --}}", "a\n b\nc<A>d"),
        ('\\{{a}} {"a":{{o.k}}} {{{a}} {% if {# \\\\{{a}}', '{{a}} {"a":1} {<A> {% if {# \\<A>'),
        ("{{#os}}{{n}}{{a}}{{/os}}{{#a}}!{{/a}}{{^no}}?{{/no}}", "1<A>2<A>!?"),
    ],
)
def test_handlebars_means_the_same_as_jinja(template, text, imported, sent):
    result = imported("a.prompt", template)
    assert (sent(result, **VALUES), result.dropped) == ([("user", text)], ())


def test_dotprompt(imported, saved, sent):
    result = imported(
        "a.prompt",
        """
        # A licence

        ---
        model: googleai/gemini-2.5-flash
        config: {temperature: 0, topK: 4}
        input:
          schema: {note?: string, first-name: string}
          default: {first-name: Ann}
        output:
          schema:
            title: string, the heading
            tags?(array, a few): string
            mood(enum): [glad, sad]
        tools: [find]
        ---
        {{role "system"}}
        Greet.{{> rules}}{{note}}

        {{history}}
        {{role "user"}}
        I am {{first-name}}{{shout note}}.{{media url="a.mp4" contentType="video/mp4"}}
        """,
    )
    project = saved(result)
    assert (result.format, project["models"]) == ("dotprompt", ["gemini/gemini-2.5-flash"])
    assert project["params"] == {"temperature": 0, "extra": {"generationConfig": {"topK": 4}}}
    assert project["output_schema"] == {
        "type": "object",
        "properties": {
            "title": {"type": "string", "description": "the heading"},
            "tags": {"type": ["array", "null"], "items": {"type": "string"}, "description": "a few"},
            "mood": {"enum": ["glad", "sad"]},
        },
        "required": ["title", "mood"],
        "additionalProperties": False,
    }
    assert sent(result, history=HISTORY) == [("system", "Greet."), *TALK, ("user", "I am Ann.")]
    words = ("“find”", "Line 17 uses “rules”", "“first_name”", "Line 21 uses “shout”", "video/mp4")
    assert all(word in sentence for word, sentence in zip(words, result.dropped, strict=True))


def test_space_beside_a_role_within_a_line_is_kept(imported, sent):
    assert sent(imported("a.prompt", '{{role "user"}} a\n{{role "model"}}{"b": {{!}}')) == [
        ("user", " a\n"),
        ("prefix", '{"b": '),
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{{#each items as |loop|}}{{loop}}{{@index}}{{/each}}", "a0"),
        ("{{#each items as |none|}}{{none}}{{/each}}", "a"),
        ("{{#each items}}{{this}} {{../item}}{{/each}}", "a pen"),
        ("{{json items indent=²}}", '["a"]'),
    ],
)
def test_handlebars_may_use_names_that_jinja2_or_a_loop_has_taken(body, expected, imported, sent):
    assert sent(imported("a.prompt", body), items=["a"], item="pen") == [("user", expected)]


def test_a_picoschema_that_would_be_too_deep_to_save_is_left_out(imported, saved):
    result = imported("a.prompt", "---\noutput: {schema: " + "{a: " * 60 + "string" + "}" * 61 + "\n---\nHi")
    assert "output_schema" not in saved(result)
    assert result.dropped == ("The output schema is left out: It is nested more than 90 levels deep.",)
