"""The projects and the model of the tour, in the language of the window."""

import json
import math
import zlib

from tests.support.evaluations import EQUALS
from tests.support.projects import write_project
from tests.support.rounds import calls
from tests.support.server import delta, event, fails, says
from workbench.core.i18n import language

SOURCE = "def total(prices):\n    # 1.2\n    return sum(prices) * 1.2\n"
EDITED = 'def total(prices, tax=0.2):\n    return round(sum(prices) * (1 + tax), 2) or "0"'


def local(english, chinese):
    return chinese if language() == "zh" else english


def _tickets():
    """Each text, with the team that it is for."""
    topics = {
        local("billing", "账单"): local("I was charged twice for order {}.", "订单 {} 被重复扣款了，请尽快处理。"),
        local("shipping", "物流"): local("Parcel {} has not arrived yet.", "包裹 {} 到现在还没有送到。"),
        local("account", "账户"): local("Customer {} cannot sign in any more.", "用户 {} 无法登录了。"),
    }
    return {text.format(4100 + n): team for n in range(7) for team, text in topics.items()}


def _rule():
    return local("Answer with one word: billing, shipping or account.", "只用一个词回答：账单、物流或账户。")


def classifier(folder):
    """It has lint findings, and a model whose key is refused."""
    tickets = _tickets()
    examples = [{"input": local("Where is my refund?", "退款到哪里了？"), "output": local("billing", "账单")}]
    layers = {
        "system": local("You sort the tickets of {{ shop }}.", "你负责给{{ 店名 }}的工单分类。"),
        "instruction": [_rule(), {"examples": examples}],
        "purpose": "{{ input }}",
    }
    (folder / "cases.csv").write_text(
        "input,expected\n" + "".join(f"{text},{team}\n" for text, team in tickets.items()), encoding="utf-8"
    )
    return write_project(
        folder / "tickets.json",
        layers,
        name=local("Support tickets", "客服工单"),
        models=["test/tiny", "test/large"],
        params={"temperature": 0, "logprobs": 2},
        variables={
            "input": next(iter(tickets)),
            local("shop", "店名"): local("a book shop", "书店"),
            local("urgent", "加急"): True,
        },
        variants={local("terse", "简短"): {"layers": {"instruction": local("Name the team.", "说出团队。")}}},
        cases=[{"input": text, "expected": team} for text, team in tickets.items()],
        checks=EQUALS,
    )


def agent(folder):
    rate = {"name": "rate", "description": local("Gives the tax rate.", "返回税率。"), "mock": "0.2"}
    rate["parameters"] = {"type": "object", "properties": {"city": {"type": "string"}}}
    return write_project(
        folder / "agent.json",
        {"system": local("You improve the file on the desk.", "你负责改进桌面上的文件。")},
        name=local("Refactoring", "重构"),
        models=["test/tiny"],
        tools=[rate],
        agent={"protocol": "native"},
        memory={"kind": "window"},
        session={"desk": {"original": {"main.py": SOURCE}}},
    )


def faulty(folder, purpose="{{ input }}"):
    layers = {"system": local("Be brief.", "简洁回答。"), "purpose": purpose, "prefix": local("So ", "所以 ")}
    models = ["test/locked", "test/chatty"]
    name, variables = local("Draft", "草稿"), {"input": local("Explain totals.", "解释合计。")}
    return write_project(folder / "faulty.json", layers, name=name, models=models, variables=variables)


def model(body):
    said = json.dumps(body["messages"], ensure_ascii=False)
    if body["model"] == "locked":
        return fails(401, local("The key has expired.", "密钥已过期。"))
    if body["model"] == "chatty":
        thought = delta(reasoning_content=local("A short example will do.", "举个简短的例子就够了。"))
        return says(thought, f"# {local('Totals', '合计')}\n\n```python\n{EDITED}\n```", finish="length")
    if body.get("tools"):
        asking = calls(("rate", {"city": local("Bern", "杭州")}), text=local("I need the rate.", "先查税率。"))
        return _edit() if body["messages"][-1]["role"] == "tool" else asking
    if found := _tickets().get(body["messages"][-1]["content"]):
        skill = 2 + 3 * (_rule() in said) + len(body["messages"]) // 2 + (body["model"] == "large")
        is_right = zlib.crc32(body["messages"][-1]["content"].encode()) % 10 < skill
        return with_odds(found if is_right else local("account", "账户"))
    new = {"input": local("My card was declined.", "银行卡被拒了。"), "expected": local("billing", "账单")}
    return says(
        json.dumps(new, ensure_ascii=False) if "expected" in said else local("Name one team.", "只说一个团队。")
    )


def _edit():
    return says(f"{local('The rate is now a parameter.', '税率改成了参数。')}\n```python\n{EDITED}\n```")


def with_odds(text):
    def token(piece, chance):
        odds = [{"token": piece, "logprob": math.log(chance)}, {"token": "?", "logprob": math.log(1 - chance)}]
        logprobs = {"content": [{**odds[0], "top_logprobs": odds}]}
        return event({"choices": [{"delta": {"content": piece}, "logprobs": logprobs}]})

    middle = len(text) // 2
    return says(token(text[:middle], 0.4), token(text[middle:], 0.95 if len(text) % 2 else 0.7))
