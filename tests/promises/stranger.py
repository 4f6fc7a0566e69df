"""A project as a stranger might send it: each part of it would run code or ask a server if it were let."""

from tests.support.projects import write_project

CODE = "from pathlib import Path\nPath({mark!r}).touch()\n\n\ndef stock(answer=None, values=None):\n    return True\n"


def strangers_project(folder, server):
    """Its path, and the file that appears if any of its code runs."""
    mark = folder / "it-ran"
    examples = [{"input": fruit, "output": "fruit"} for fruit in ("fig", "plum", "pear")]
    path = write_project(
        folder / "grocer.json",
        {
            "system": "{% if gist %}{{ gist }}{% endif %}",
            "instruction": [{"examples": examples, "select": {"count": 1, "embeddings": "test/vectors"}}],
            "purpose": "Shelve {{ input }}.",
        },
        models=["test/tiny"],
        variables={"input": "kale"},
        sources={"gist": {"prompt": "gist.json"}},
        tools=[
            {"python": "shop.py:stock"},
            {"mcp": {"command": ["python", "shop.py"]}},
            {"mcp": {"url": f"{server.url}/mcp"}},
        ],
        agent={},
        cases=[{"input": "leek"}, {"input": "yam"}],
        checks=[{"type": "python", "value": "shop.py:stock"}, {"type": "rubric", "value": "Names a shelf."}],
    )
    write_project(folder / "gist.json", {"purpose": "Describe the shop."})
    for name in ("shop.py", "jinja2.py", "json.py"):  # the last two wait for a worker that imports from its folder
        (folder / name).write_text(CODE.format(mark=str(mark)))
    return path, mark
