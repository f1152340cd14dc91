"""A small HTTP server on 127.0.0.1 that records requests and plays scripted faults."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """`body` is JSON data, text, bytes, or an iterator of bytes that is sent piece by piece."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


HANG = Response(status=-1)
DROP = Response(status=-2)


class LoopbackServer:
    """Subclasses implement `respond`. Responses put in `faults` are sent first, in order."""

    def __init__(self):
        self.requests = []
        self.faults = deque()
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.service = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def respond(self, request):
        raise NotImplementedError

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        service = self.server.service
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        service.requests.append(request)
        response = service.faults.popleft() if service.faults else service.respond(request)
        if response is HANG:
            service.closing.wait(300)
        elif response is not DROP:
            with suppress(ConnectionError):
                self._send(response)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve  # noqa: N815

    def _send(self, response):
        body, content_type = response.body, "application/json"
        if isinstance(body, str):
            body, content_type = body.encode(), "text/html"
        elif isinstance(body, dict | list):
            body = json.dumps(body).encode()
        self.send_response(response.status)
        for name, value in {"Content-Type": content_type, **response.headers}.items():
            self.send_header(name, value)
        if isinstance(body, bytes):
            self.send_header("Content-Length", str(len(body)))
            body = [body]
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    def log_message(self, *_):
        pass
