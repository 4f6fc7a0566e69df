"""What is listed here is promised to users. Add to it, but change nothing."""

import dataclasses
import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import workbench
from tests.support.rounds import calls
from tests.support.server import says
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.core.chunks import FinishReason
from workbench.core.errors import FailureKind
from workbench.core.folders import Folders
from workbench.core.params import Params
from workbench.core.resources import resource_path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL))
ASKING = dict.fromkeys(("async_complete", "complete", "stream"), "values * model on_event **params")
SURFACE = {
    "Answer": "id model text finish reasoning tool_calls usage cost notes",
    "Chunk": "text reasoning answer",
    "ContextTooLargeError": ["ProviderError"],
    "Conversation": ASKING | {"messages": None},
    "Event": "kind text tool answer",
    "InputError": ["WorkbenchError", "ValueError"],
    "Params": "temperature top_p max_tokens stop seed reasoning logprobs timeout retries stream extra",
    "Prompt": ASKING | {"conversation": "values", "render": "values * model **params"},
    "ProviderError": ["WorkbenchError"],
    "Rendered": "messages prefix notes request",
    "ToolCall": "name arguments result is_error",
    "Usage": "input_tokens output_tokens",
    "WorkbenchError": ["Exception"],
    "load": "path * variant locale tools trust record",
}


def shape(thing):
    if inspect.isfunction(thing):
        listed = inspect.signature(thing).parameters.values()
        bare = [each.replace(annotation=each.empty, default=each.empty) for each in listed if each.name != "self"]
        return str(inspect.Signature(bare)).strip("()").replace(",", "")
    if isinstance(thing, property):
        return None
    if dataclasses.is_dataclass(thing) or issubclass(thing, dict):
        return " ".join(thing.__annotations__)
    if issubclass(thing, Exception):
        return [base.__name__ for base in thing.__bases__]
    return {name: shape(getattr(thing, name)) for name in dir(thing) if not name.startswith("_")}


def test_the_surface_is_as_promised():
    assert {name: shape(getattr(workbench, name)) for name in dir(workbench) if not name.startswith("_")} == SURFACE
    assert shape(workbench.Prompt.__init__) == (
        "* system instruction original_desk purpose intermediate current_desk prefix "
        "variables model params tools agent memory output_schema locale folder trust record **long_names"
    )
    assert " ".join(get_args(workbench.Event.__annotations__["kind"])) == (
        "call_started progress text linked shortened tool_requested tool_started tool_finished finished"
    )
    assert list(workbench.Params.__annotations__) == list(Params.model_fields)


def test_the_defaults_are_as_promised():
    def defaults(thing):
        listed = inspect.signature(thing).parameters.values()
        return {each.name: each.default for each in listed if each.default is not None and each.name != "self"}

    needed, safe = inspect.Parameter.empty, {"tools": (), "trust": False, "record": False}
    assert defaults(workbench.load) == {"path": needed, **safe}
    assert defaults(workbench.Prompt.__init__) == {"folder": ".", "long_names": needed, **safe}
    for name in (*ASKING, "render"):
        assert defaults(getattr(workbench.Prompt, name)) == {"params": needed}
    assert get_args(workbench.Answer.__annotations__["finish"]) == get_args(FinishReason)
    assert " ".join(get_args(FinishReason)) == "stop length tool_calls filtered cancelled error"
    assert " ".join((workbench.InputError.kind, *get_args(FailureKind))) == (
        "bad_input auth model_not_found context_too_large rate_limit quota overloaded bad_request timeout network "
        "proxy stream_error"
    )


def test_importing_the_package_imports_nothing_else():
    script = "import sys; known = set(sys.modules); import workbench; print(*sys.modules.keys() - known)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["workbench"]


def test_the_manuals_examples_run(server, tmp_path, monkeypatch, capsys):
    def reply(body):
        is_asked = "tools" in body and body["messages"][-1]["role"] == "user"
        return calls(("stock", {"item": "lamp"})) if is_asked else says("Fine.")

    server.script = [reply]
    ConnectionStore(Folders.for_user()).save(Connection("ollama", "custom", base_url=server.url))
    monkeypatch.chdir(shutil.copytree(resource_path("examples", "en"), tmp_path / "examples"))
    exec(EXAMPLES, {})
    assert """[('stock', '{"lamp": 12}')]""" in capsys.readouterr().out
    assert len(server.requests) == 7


def test_a_strict_type_checker_takes_the_examples_and_finds_mistakes(tmp_path):
    # In strict mode, an ignore that is not needed is an error too.
    mistakes = """
prompt.complete("Hi", temperature="hot")  # type: ignore[arg-type]
prompt.complete("Hi").txt  # type: ignore[attr-defined]
workbench.Prompt(system_prompt=4)  # type: ignore[arg-type]
workbench.lode  # type: ignore[attr-defined]
"""
    (tmp_path / "script.py").write_text(EXAMPLES + mistakes, encoding="utf-8")
    # Other libraries are skipped, as no public type mentions them and they take long to read.
    command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", "--no-site-packages"]
    command += ["--follow-imports=silent", "--cache-dir", tmp_path / "cache", tmp_path / "script.py"]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
    assert (ROOT / "workbench/py.typed").exists()
