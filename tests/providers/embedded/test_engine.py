"""The engine and its processes, with the tiny model from the stand-in hub."""

import asyncio
import itertools
import subprocess
import sys
from contextlib import closing

import pytest
from filelock import FileLock

from tests.providers.embedded.asking import MODEL, advance, ask, body, drain, ended, says, text_of
from workbench.core.chunks import Finish, Progress
from workbench.core.errors import ProviderError
from workbench.providers.embedded.engine import EmbeddedEngine

DONE = Finish("length")


def has_weights(hub):
    """Whether a chunk shows that some of the weights have arrived."""
    small_files = len(hub.files["config.json"]) + len(hub.files["tokenizer.json"])
    return lambda chunk: says("Downloading")(chunk) and (chunk.done or 0) > small_files


def run_python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


async def stalled(engine, hub):
    """A stream whose download has stopped in the middle of the weights."""
    hub.flowing.clear()
    stream = engine.stream(body())
    await advance(stream, has_weights(hub))
    return stream


def test_importing_the_engine_loads_nothing_heavy():
    result = run_python("import sys, workbench.providers.embedded.engine; print(*sys.modules)")
    loaded = set(result.stdout.split())
    assert "workbench.providers.embedded.catalogue" in loaded
    assert not loaded & {"numpy", "onnx", "onnxruntime", "tokenizers", "huggingface_hub", "httpx", "PySide6"}


async def test_an_unknown_model_lists_the_choices(engine):
    with pytest.raises(ProviderError, match=r"smollm2-135m, smollm2-360m, smollm2-1\.7b") as caught:
        await ask(engine, model="../smollm3")
    assert caught.value.kind == "model_not_found"
    assert not engine.is_downloaded("../smollm3")


async def test_only_the_first_use_needs_the_network(engine, hub, folder, monkeypatch, run_in_children):
    monkeypatch.setenv("HF_TOKEN", "hf_planted")
    assert not engine.is_downloaded(MODEL)
    first = await ask(engine)
    steps = (chunk.message if isinstance(chunk, Progress) else type(chunk).__name__ for chunk in first)
    assert [step for step, _ in itertools.groupby(steps)] == [
        "Downloading smollm2-135m from Hugging Face (271 MB, first use only)",
        "Converting smollm2-135m (first use only)",
        "Loading smollm2-135m",
        *("Sent", "TextDelta", "Usage", "Finish"),
    ]
    *_, downloaded = filter(says("Downloading"), first)
    assert downloaded.done == downloaded.total == sum(map(len, hub.files.values()))
    assert not any("hf_planted" in str(headers) for _, _, headers in hub.requests)
    assert engine.is_downloaded(MODEL)
    assert not list(folder.rglob("*.safetensors"))

    engine.close()
    run_in_children(
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and os._exit(9))"
    )
    assert text_of(await ask(engine)) == text_of(first)


async def test_a_cancelled_download_ends_its_process_and_resumes(engine, hub, children):
    task = asyncio.create_task(drain(await stalled(engine, hub)))
    await asyncio.sleep(0)
    task.cancel()
    await ended(children[0])
    assert not engine.is_downloaded(MODEL)
    hub.flowing.set()
    assert (await ask(engine))[-1] == DONE
    assert [bool(requested) for requested in hub.weight_ranges()] == [False, True]


async def test_a_download_goes_on_while_another_call_waits_for_it(engine, hub):
    first, second = await stalled(engine, hub), engine.stream(body())
    await advance(second, has_weights(hub))
    await first.aclose()
    hub.flowing.set()
    assert (await drain(second))[-1] == DONE
    assert hub.weight_ranges() == [None]


async def test_two_programs_download_a_model_once(engine, hub, folder):
    first = await stalled(engine, hub)
    with closing(EmbeddedEngine(folder)) as other:
        second = other.stream(body())
        await advance(second, says("Waiting for another window"))
        hub.flowing.set()
        assert [(await drain(stream))[-1] for stream in (first, second)] == [DONE, DONE]
    assert hub.weight_ranges() == [None]


async def test_a_conversion_can_be_cancelled(engine, hub, children, run_in_children):
    run_in_children(
        "sys.addaudithook(lambda event, args: event == 'open' and 'built' in str(args[0]) and threading.Event().wait())"
    )
    stream = engine.stream(body())
    await advance(stream, says("Converting"))
    await stream.aclose()
    await ended(children[0])
    assert not engine.is_downloaded(MODEL)


async def test_a_kill_at_each_step_is_recovered_from(engine, hub, folder, run_in_children):
    for event, ending in [("open", "model.onnx"), ("os.rename", "built"), ("shutil.rmtree", ".partial")]:
        assert not engine.is_downloaded(MODEL)
        run_in_children(f"""
            def die(event, args):
                if event == {event!r} and str(args[0]).endswith({ending!r}):
                    os.kill(os.getpid(), 9)
            sys.addaudithook(die)
        """)
        with pytest.raises(ProviderError, match="ended unexpectedly") as caught:
            await ask(engine)
        assert caught.value.kind == "stream_error"
    run_in_children("")
    assert (await ask(engine))[-1] == DONE
    assert hub.weight_ranges() == [None]
    assert [path.name for path in folder.iterdir() if path.is_dir()] == [MODEL]


async def test_a_failed_download_fails_every_call_that_waits(engine, hub):
    hub.status = 404
    errors = await asyncio.gather(ask(engine), ask(engine), return_exceptions=True)
    assert [error.kind for error in errors] == ["network", "network"]


async def test_a_missing_onnxruntime_is_explained_before_any_download(engine, hub, run_in_children):
    run_in_children("sys.modules['onnxruntime'] = None")
    with pytest.raises(ProviderError, match=r"cannot run here.*Ollama"):
        await ask(engine)
    assert hub.requests == []


async def test_a_library_that_prints_does_no_harm_and_finds_telemetry_off(engine, run_in_children, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "0")
    run_in_children("""
        def on_import(event, args):
            if event == "import" and args[0] in ("onnxruntime", "huggingface_hub"):
                os.write(1, b"noise\\n")
                assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"
        sys.addaudithook(on_import)
    """)
    assert (await ask(engine))[-1] == DONE


async def test_two_models_answer_at_once_and_close_ends_both(engine, children):
    answers = await asyncio.gather(ask(engine), ask(engine, model="smollm2-1.7b"))
    assert [answer[-1] for answer in answers] == [DONE, DONE]
    stream = engine.stream(body("a" * 4000, max_tokens=None))
    await advance(stream, says("Reading"))
    engine.close()
    assert [child.alive for child in children] == [False, False]
    with pytest.raises(ProviderError, match="shut down"):
        await drain(stream)


def test_the_worker_ends_with_its_parent_in_the_middle_of_a_download(hub, folder):
    hub.flowing.clear()
    parent = f"""
import asyncio, os, pathlib, sys
from workbench.providers.embedded.engine import EmbeddedEngine
async def main():
    async for chunk in EmbeddedEngine(pathlib.Path(sys.argv[1])).stream({body()!r}):
        if (getattr(chunk, "done", 0) or 0) > {len(hub.files["model.safetensors"]) // 2}:
            os._exit(7)
asyncio.run(main())
"""
    assert run_python(parent, folder).returncode == 7
    # The hub never sends the rest, so only the worker's end can free its lock.
    with FileLock(folder / f"{MODEL}.lock", timeout=120):
        assert not (folder / MODEL).exists()


def test_one_engine_serves_successive_loops_of_both_kinds(hub, folder):
    program = f"""
import asyncio, pathlib, sys, qasync
from PySide6.QtWidgets import QApplication
from workbench.providers.embedded.engine import EmbeddedEngine
engine, application = EmbeddedEngine(pathlib.Path(sys.argv[1])), QApplication([])
async def main():
    chunks = [chunk async for chunk in engine.stream({body()!r})]
    print(type(chunks[0]).__name__, chunks[-1].reason)
for factory in (asyncio.new_event_loop, lambda: qasync.QEventLoop(application), asyncio.new_event_loop):
    with asyncio.Runner(loop_factory=factory) as runner:
        runner.run(main())
"""
    result = run_python(program, folder)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == ["Progress length", "Sent length", "Sent length"]
