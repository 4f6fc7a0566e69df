"""Threads, loops, stopping, forks and the end of the program."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import pytest

import workbench
from tests.support.server import Reply, delta, says
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.core.folders import Folders

PATIENCE = 60
OPENING = """
import asyncio, os, sys, threading, workbench
prompt = workbench.Prompt(purpose="{{ input | upper }}", model="test/tiny")
"""
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs fork and signals")


def echo(body):
    return says(body["messages"][-1]["content"])


def started(script, **options):
    command = [sys.executable, "-W", "default", "-W", "ignore:This process", "-c", OPENING + dedent(script)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def ended(process):
    with process:
        try:
            printed, complaints = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert (complaints, process.returncode) == ("", 0)
    return printed.split()


@pytest.fixture
def hung_up():
    """The connection `endless` sends one word and then waits. The event is set when the client closes the request."""
    closed = threading.Event()

    def serve():
        with listener.accept()[0] as client, suppress(ConnectionError):
            client.recv(1)
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n" + delta("Half"))
            while client.recv(4096):
                pass
        closed.set()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        ConnectionStore(Folders.for_user()).save(Connection("endless", "custom", base_url=address))
        threading.Thread(target=serve, daemon=True).start()
        yield closed


def test_threads_are_served_at_once_and_each_gets_its_own_answer(prompt, server):
    together, words = threading.Barrier(12, timeout=PATIENCE), [f"word {n}" for n in range(12)]
    server.script = [lambda body: (together.wait(), echo(body))[1]]
    with ThreadPoolExecutor(12) as threads:
        assert [answer.text for answer in threads.map(prompt.complete, words)] == words


def test_successive_loops_share_a_prompt_and_its_connection(prompt, server):
    async def streamed(stream):
        return "".join([chunk.text async for chunk in stream])

    server.script = [echo]
    assert asyncio.run(prompt.async_complete("one")).text == "one"
    assert asyncio.run(streamed(prompt.stream("two"))) == "two"
    assert prompt.complete("three").text == "three"
    assert len({request.client_port for request in server.requests}) < 3


async def test_leaving_a_stream_closes_the_request(prompt, hung_up):
    async for _ in prompt.stream("Hi", model="endless/tiny"):
        break
    assert await asyncio.to_thread(hung_up.wait, PATIENCE)


async def test_cancelling_closes_the_request(prompt, hung_up):
    def cancel(event):
        if event.kind == "text":
            task.cancel()

    task = asyncio.create_task(prompt.async_complete("Hi", model="endless/tiny", on_event=cancel))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert hung_up.wait(PATIENCE)


@on_posix
def test_ctrl_c_closes_the_request_and_the_program_goes_on(hung_up):
    script = """
        def show(event):
            if event.kind == "text":
                print(event.text, flush=True)
        try:
            prompt.complete("Hi", model="endless/tiny", on_event=show)
        except KeyboardInterrupt:
            input()
        print(prompt.complete("Hi").text)
    """
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # a shell may ignore it
    process = started(handler + dedent(script), stdin=subprocess.PIPE)
    assert process.stdout.readline() == "Half\n"
    process.send_signal(signal.SIGINT)
    was_closed = hung_up.wait(PATIENCE)
    process.stdin.write("\n")
    assert (ended(process), was_closed) == (["Hello."], True)


@on_posix
def test_a_program_exits_cleanly_in_mid_stream_and_leaves_no_worker(hung_up):
    script = """
        import logging
        class Workers(logging.Handler):
            def emit(self, record):
                print(record.args[0])
        workers = logging.getLogger("workbench.rendering.workers")
        workers.addHandler(Workers()), workers.setLevel("DEBUG")
        heard = threading.Event()
        options = {"model": "endless/tiny", "on_event": lambda event: event.kind == "text" and heard.set()}
        threading.Thread(target=prompt.complete, args=["Hi"], kwargs=options, daemon=True).start()
        heard.wait()
        assert not logging.getLogger().handlers and "PySide6" not in sys.modules
    """
    [worker] = ended(started(script))
    with pytest.raises(ProcessLookupError):
        os.kill(int(worker), 0)


@on_posix
def test_a_fork_and_its_parent_keep_apart(server):
    script = """
        print(prompt.complete("before").text, flush=True)
        if os.fork() == 0:
            import warnings
            print(prompt.complete("child").text)
            warnings.simplefilter("ignore", ResourceWarning)  # of what it inherited
            sys.exit()
        assert os.wait()[1] == 0
        print(prompt.complete("after").text)
    """
    server.script = [echo]
    assert ended(started(script)) == ["BEFORE", "CHILD", "AFTER"]
    assert server.requests[0].client_port != server.requests[1].client_port


def test_a_thread_that_outlives_the_main_one_needs_no_home_and_no_keyring(server, tmp_path):
    script = """
        def late():
            threading.main_thread().join()
            print(prompt.complete("Hi", model="ollama/tiny").tool_calls[0].result)
        prompt = workbench.Prompt(tools={"now": lambda: "noon"})
        threading.Thread(target=late).start()
    """
    messages = [{"tool_calls": [{"function": {"name": "now", "arguments": {}}}]}, {"content": "Done."}]
    server.script = [Reply([json.dumps({"message": each, "done": True}).encode()]) for each in messages]
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("WORKBENCH_", "XDG_"))}
    variables |= {"HOME": str(tmp_path / "none"), "OLLAMA_HOST": server.url}
    assert ended(started(script, env=variables)) == ["noon"]
    assert not (tmp_path / "none").exists()


def test_a_key_from_the_environment_is_read_for_each_call(prompt, server, monkeypatch):
    ConnectionStore(Folders.for_user()).save(
        Connection("keyed", "custom", base_url=server.url, key_variable="SHOP_KEY")
    )
    for key in ("made-up-key-1", "made-up-key-2"):
        monkeypatch.setenv("SHOP_KEY", key)
        prompt.complete("Hi", model="keyed/tiny")
        assert server.requests[-1].headers["authorization"] == f"Bearer {key}"


def test_a_user_without_any_home_is_told_what_to_set(prompt, monkeypatch):
    def homeless():
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(Folders, "for_user", homeless)
    with pytest.raises(workbench.InputError, match="Set WORKBENCH_HOME"):
        prompt.complete("Hi")


def test_a_home_that_cannot_be_read_counts_as_none_unless_it_was_chosen(prompt, monkeypatch):
    def stat(path, usual=Path.stat, **options):  # real permissions would not stop root
        if path.parent == folders.config:
            raise PermissionError(13, "Permission denied")
        return usual(path, **options)

    folders = Folders.for_user()
    monkeypatch.setattr(Folders, "for_user", lambda: folders)
    monkeypatch.setattr(Path, "stat", stat)
    with pytest.raises(workbench.InputError, match="Permission denied"):
        prompt.render("Hi")
    monkeypatch.delenv("WORKBENCH_HOME")
    assert prompt.render("Hi", model="openai/gpt-5").request["body"]["model"] == "gpt-5"
