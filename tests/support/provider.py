"""An OpenAI-compatible server on loopback that answers from a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()


def completion(text, finish_reason="stop"):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text}}
    return json.dumps({"object": "chat.completion", "choices": [choice]}).encode()


class ScriptedProvider(ThreadingHTTPServer):
    """An answer is the model's text or JSON, a whole body, a status, `HANG`, or a function of the page it was sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"
        self.answers = [{"drop": []}]
        """The last one repeats."""
        self.delay_s = 0
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # clients hang up whenever they like


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.headers, body))
        answer = server.answers.pop(0) if len(server.answers) > 1 else server.answers[0]
        if server.closing.wait(None if answer is HANG else server.delay_s):
            return
        if callable(answer):
            answer = answer(json.loads(body["messages"][-1]["content"]))
        status, answer = (answer, b'{"error": {"message": "s3cret"}}') if isinstance(answer, int) else (200, answer)
        if not isinstance(answer, bytes):
            answer = completion(answer if isinstance(answer, str) else json.dumps(answer))
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass
