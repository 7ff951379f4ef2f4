"""An OpenAI-compatible server on loopback that plays scripted replies and keeps the prompts."""

import json
import sys
import threading
import time
import traceback
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    text: str = ""
    status: int = 200
    finish_reason: str = "stop"
    delay: float = 0


class ScriptedLLM:
    """Replies come from `script(...)` in order, then from `respond(prompt)`. A reply is text, a dict or a Reply."""

    def __init__(self):
        self.prompts = []
        self.requests = []
        self.respond = lambda prompt: Reply("The script has run out.", status=400)
        self._queue = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        # A caller that was stopped has hung up, which is no fault.
        self._server.handle_error = lambda *_: isinstance(sys.exception(), ConnectionError) or traceback.print_exc()
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.environment = {"VERUS_LLM": "openai:scripted", "OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "test-key"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        self._queue.extend(replies)

    def _reply_to(self, request):
        prompt = "\n\n".join(message["content"] for message in request["messages"])
        with self._lock:
            self.requests.append(request)
            self.prompts.append(prompt)
            reply = self._queue.pop(0) if self._queue else None
        if reply is None:
            reply = self.respond(prompt)
        if not isinstance(reply, Reply):
            reply = Reply(reply if isinstance(reply, str) else json.dumps(reply))
        time.sleep(reply.delay)
        if reply.status != 200:
            return reply.status, {"error": {"message": reply.text}}
        message = {"role": "assistant", "content": reply.text}
        sent, received = len(prompt) // 4, len(reply.text) // 4
        return 200, {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
            "usage": {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received},
        }

    def _handler(self):
        reply_to = self._reply_to

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                status, body = reply_to(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                data = json.dumps(body).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        return Handler
