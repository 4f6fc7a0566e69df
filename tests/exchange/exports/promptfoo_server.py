"""Runs a command beside a model server that repeats the last user message, and prints the requests that came.

It is started in a network of its own, where the port is sure to be free.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 18300
CALL_PREFIX = "CALL "

requests = []


def reply(path, body):
    if ":generateContent" in path:
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": "Hi"}]}, "finishReason": "STOP"}]}
    if path.endswith("/messages"):
        usage = {"input_tokens": 1, "output_tokens": 1}
        return {
            "type": "message",
            "content": [{"type": "text", "text": "Hi"}],
            "stop_reason": "end_turn",
            "usage": usage,
        }
    asked = next((each["content"] for each in reversed(body["messages"]) if each["role"] == "user"), "")
    message = {"role": "assistant", "content": asked if isinstance(asked, str) else ""}
    if body["model"] == "judge":
        message["content"] = json.dumps({"pass": "please" in asked, "reason": "So."})
    elif message["content"].startswith(CALL_PREFIX):
        function = {"name": asked.removeprefix(CALL_PREFIX), "arguments": "{}"}
        message |= {"content": None, "tool_calls": [{"id": "1", "type": "function", "function": function}]}
    if path == "/api/chat":
        return {"message": message, "done": True}
    return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        requests.append({"path": self.path, "headers": headers, "body": body})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply(self.path, body)).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    subprocess.run(sys.argv[1:], stdout=sys.stderr)
    print(json.dumps(requests))
