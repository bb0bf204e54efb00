"""A real HTTP/1.1 server on loopback, with or without TLS, that answers as a test tells it to."""

import socket
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer


def article(text="The harbour opens at dawn."):
    """A small page that every extractor keeps."""
    filler = "Boats leave on the early tide, and the market sells their catch before noon. " * 4
    return f"<html><head><title>Harbour</title></head><body><article><p>{text} {filler}</p></article></body></html>"


@dataclass
class Reply:
    body: object = b""
    """Text, bytes, or an iterator of bytes, which is sent piece by piece until the connection closes."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"


HANG_UP = Reply(status=0)


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    client_port: int


class Origin:
    """`origin.serve("/a", reply)` gives that path's URL. Any other path is a 404."""

    def __init__(self, address="127.0.0.1", certificate=None):
        self.routes = {}
        self.requests = []
        self.connections = []
        self.closing = threading.Event()
        """Handlers that stall wait on this, so that they end with the test."""
        self.tls = None
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(self.tls)
        self._server = _Server((address, 0), _Handler)
        self._server.origin = self
        self.port = self._server.server_address[1]
        self.host = f"{address}:{self.port}"
        self.url = f"{'https' if certificate else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, *replies):
        """Each reply is a `Reply`, a page's HTML, or a function of the `Seen` request. The last one repeats."""
        self.routes[path] = list(replies)
        return self.url + path

    def seen(self, path):
        return [request for request in self.requests if request.path == path]

    def stall(self, request):
        """A reply that never comes."""
        self.closing.wait()
        return HANG_UP

    def drop_connections(self):
        for connection in self.connections:
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self.drop_connections()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def reply_to(self, request):
        self.requests.append(request)
        replies = self.routes.get(request.path) or [Reply("Not found", 404)]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def finish_request(self, connection, address):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self.origin.tls:
            connection = self.origin.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        self.origin.connections.append(connection)
        with connection, suppress(OSError):  # clients hang up whenever they like
            if not self.origin.tls and connection.recv(1, socket.MSG_PEEK) == b"\x16":
                connection.recv(65536)
                connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")  # as real servers answer a TLS greeting
            else:
                super().finish_request(connection, address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        reply = self.server.origin.reply_to(Seen(self.command, self.path, self.headers, self.client_address[1]))
        if reply is HANG_UP:
            self.close_connection = True
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        framing = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response_only(reply.status)
        for name, value in {"Content-Type": reply.content_type, **framing, **reply.headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    def log_message(self, *_):
        pass
