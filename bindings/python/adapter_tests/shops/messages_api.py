"""A scripted stand-in for the Messages API, on loopback."""

import json
import os
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.messages = request["messages"]
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for kind, fields in events(request["model"], next(self.server.turns, [])):
            self.wfile.write(
                f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
            )

    def log_request(self, *_):
        if not self.path.startswith("/v1/messages"):
            self.server.strays.append(self.requestline)


def events(model, calls):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": uuid.uuid4().hex, "role": "assistant", "model": model, "content": []}
    yield "message_start", {"message": {**message, "type": "message", "usage": usage}}
    blocks = [
        (
            {"type": "tool_use", "id": id, "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(args)},
        )
        for id, name, args in calls
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})]
    for index, (block, delta) in enumerate(blocks):
        yield "content_block_start", {"index": index, "content_block": block}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    stop_reason = "tool_use" if calls else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": stop_reason}, "usage": usage}
    yield "message_stop", {}


@contextmanager
def messages_api(home, *turns):
    """It is the SDK's proxy too, so a request for any other host ends here and fails the test."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        server.turns, server.messages, server.strays = iter(turns), [], []
        server.env = {
            "PATH": os.environ["PATH"],
            **dict.fromkeys(["HOME", "TMPDIR", "CLAUDE_CONFIG_DIR"], str(home)),
            **dict.fromkeys(["ANTHROPIC_BASE_URL", "HTTP_PROXY", "HTTPS_PROXY"], url),
            "NO_PROXY": "127.0.0.1",
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
        assert server.strays == []
