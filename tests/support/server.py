"""A scripted model server on loopback, over real sockets."""

import json
import os
import socket
import struct
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

DONE = b"data: [DONE]\n\n"
RESET, HANG_UP = object(), object()


def event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


def delta(content=None, finish=None, **fields):
    return event({"choices": [{"index": 0, "delta": {"content": content, **fields}, "finish_reason": finish}]})


def usage(sent, written):
    return event({"choices": [], "usage": {"prompt_tokens": sent, "completion_tokens": written}})


@dataclass
class Endless:
    """Written again and again, until the client hangs up."""

    data: bytes
    pause: float = 0


@dataclass
class Reply:
    """Each part is bytes to write, an event to wait for, `Endless`, `RESET` or `HANG_UP`."""

    parts: list
    status: int = 200
    headers: dict = field(default_factory=dict)
    before: object = None  # a part that comes before the headers


def says(*pieces, finish="stop"):
    parts = [delta(piece) if isinstance(piece, str) else piece for piece in pieces]
    return Reply([*parts, delta(finish=finish), usage(11, 7), DONE])


def fails(status, message, headers=None, **fields):
    return Reply([json.dumps({"error": {"message": message, **fields}}).encode()], status, headers or {})


@dataclass
class Received:
    path: str
    headers: dict
    body: dict | None
    client_port: int


class Server(ThreadingHTTPServer):
    """Gives the replies in `script` in turn, and the last one again and again. One may be a function of the body."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = [says("Hello.")]
        self.models = ["tiny", "large"]
        self.by_path = None  # a function from a request's path to its reply, in place of all the above
        self.requests = []
        self.gates = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def gate(self):
        self.gates.append(threading.Event())
        return self.gates[-1]

    def stop(self):
        for gate in self.gates:
            gate.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._note(None)
        if self.server.by_path:
            return self._send(self.server.by_path(self.path))
        names = self.server.models
        rows = {"data": [{"id": name} for name in names], "models": [{"name": name} for name in names]}
        listing = Reply([json.dumps(rows).encode()])  # in the shapes of all protocols at once
        first = self.server.script[0]
        return self._send(first if not callable(first) and first.status != 200 else listing)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "null")
        self._note(body)
        if self.server.by_path:
            return self._send(self.server.by_path(self.path))
        script = self.server.script
        reply = script.pop(0) if len(script) > 1 else script[0]
        return self._send(reply(body) if callable(reply) else reply)

    def _note(self, body):
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Received(self.path, headers, body, self.client_address[1]))

    def _send(self, reply):
        self._play(reply.before)
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "text/event-stream",
            "Transfer-Encoding": "chunked",
            **reply.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        for part in reply.parts:
            self._play(part)
        self.wfile.write(b"0\r\n\r\n")

    def _play(self, part):
        if isinstance(part, threading.Event):
            part.wait()
        elif isinstance(part, Endless):
            while True:
                self._play(part.data)
                time.sleep(part.pause)
        elif part is RESET or part is HANG_UP:
            if part is RESET:
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                os.close(self.connection.detach())  # the usual closing would first send a FIN
            raise ConnectionAbortedError
        elif part:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part))

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    started = Server()
    yield started
    started.stop()


@pytest.fixture
def other_server():
    started = Server()
    yield started
    started.stop()
