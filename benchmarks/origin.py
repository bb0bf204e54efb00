"""A loopback site for the benchmarks to fetch from."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Origin(ThreadingHTTPServer):
    """Serves page N at `/N`, counting round the list, after a delay."""

    request_queue_size = 256

    def __init__(self, pages: list[bytes], latency_s: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.latency_s, self.page_requests = pages, latency_s, 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def url(self, number: int) -> str:
        return f"http://127.0.0.1:{self.server_port}/{number}"

    def handle_error(self, *_: object) -> None:
        """Clients hang up on probes that they no longer need."""


class _Handler(BaseHTTPRequestHandler):
    server: Origin
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        origin, found = self.server, self.path[1:].isdigit()
        origin.page_requests += found
        body = origin.pages[int(self.path[1:]) % len(origin.pages)] if found else b""
        time.sleep(origin.latency_s)
        self.send_response(200 if found else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
