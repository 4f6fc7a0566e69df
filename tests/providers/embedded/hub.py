"""A loopback stand-in for Hugging Face, which serves the same files for every repository."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WEIGHTS = "model.safetensors"


class Hub(ThreadingHTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files = files
        self.requests = []  # (method, file name, headers)
        self.status = None  # answers everything with this
        self.ignores_ranges = False
        self.weights = WEIGHTS
        # What happens to the weights:
        self.breaks_after = None  # each connection is dropped after this many bytes
        self.corrupts = False
        self.flowing = threading.Event()  # while clear, a download stalls halfway
        self.flowing.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.flowing.set()
        self.shutdown()
        self.server_close()

    def weight_ranges(self):
        """The Range header of each download of the weights."""
        return [headers["Range"] for method, name, headers in self.requests if (method, name) == ("GET", self.weights)]


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._start_reply()

    def do_GET(self):
        hub = self.server
        name, data = self._start_reply()
        if name == hub.weights:
            data = (data[::-1] if hub.corrupts else data)[: hub.breaks_after]
        with suppress(ConnectionError):
            self.wfile.write(data[: len(data) // 2])
            if name == hub.weights:
                hub.flowing.wait()
            self.wfile.write(data[len(data) // 2 :])

    def _start_reply(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        hub.requests.append((self.command, name, self.headers))
        whole = b"" if hub.status else hub.files[name]
        start = 0 if hub.ignores_ranges else int(self.headers.get("Range", "bytes=0-")[6:-1])
        digest = hashlib.sha256(whole) if name == hub.weights else hashlib.sha1(b"blob %d\0" % len(whole) + whole)
        self.send_response(hub.status or (206 if start else 200))
        self.send_header("ETag", f'"{digest.hexdigest()}"')
        self.send_header("Content-Length", str(len(whole) - start))
        self.end_headers()
        return name, whole[start:]

    def log_message(self, *arguments):
        pass
