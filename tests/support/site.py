"""A real web server on a loopback address, built in a line or two, that logs what it is asked."""

import socket
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, pairwise
from zlib import crc32

_addresses = (f"127.0.{20 + number // 250}.{1 + number % 250}" for number in count())


def page(text="", *links, title=""):
    """Each link is an href, or a pair of href and anchor text."""
    pairs = [(link, "link") if isinstance(link, str) else link for link in links]
    items = "".join(f'<li><a href="{href}">{anchor}</a></li>' for href, anchor in pairs)
    return f"<html><head><title>{title}</title></head><body><p>{text}</p><ul>{items}</ul></body></html>"


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"
    wait: float = 0


def redirect(to, status=302, **headers):
    return Reply(status=status, headers={"Location": to, **headers})


def in_turn(*replies):
    """Gives each reply once, and then the last for ever."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def tagged(body, **options):
    """A route with an ETag, which answers a request for the same body with 304."""
    tag = f'"{crc32(body.encode() if isinstance(body, str) else body)}"'
    whole = Reply(body, headers={"ETag": tag}, **options)
    return lambda request: Reply(status=304) if request.headers["If-None-Match"] == tag else whole


@dataclass
class Asked:
    path: str
    time: float
    headers: Message
    method: str


class Site:
    """A route is markup, a Reply, or a function of the request. A function that returns None has answered itself."""

    def __init__(self, routes=None, address=None, port=0, certificate=None):
        self.routes = routes if callable(routes) else dict(routes or {})
        self.log = []
        self.address = address or next(_addresses)
        self._server = _Server((self.address, port), _Handler)
        self._server.site = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            self._server.socket = context.wrap_socket(self._server.socket, True, do_handshake_on_connect=False)
        self.origin = f"{'https' if certificate else 'http'}://{self.address}:{self._server.server_port}"
        self.url = self.origin + "/"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def paths(self):
        return [asked.path for asked in self.log if asked.path != "/robots.txt"]

    @property
    def gaps(self):
        return [later - earlier for earlier, later in pairwise(sorted(asked.time for asked in self.log))]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def server_bind(self):
        """The base class looks its own name up in DNS."""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_port, self.connections = self.socket.getsockname()[1], set()

    def handle_error(self, request, client_address):
        """Clients here hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, self.path = self.server.site, self.requestline.split()[1]
        self.server.connections.add(self.connection)
        site.log.append(Asked(self.path, time.monotonic(), self.headers, self.command))
        route = site.routes if callable(site.routes) else site.routes.get(self.path, Reply(status=404))
        reply = route(self) if callable(route) else route
        if reply is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        time.sleep(reply.wait)
        self.begin(reply.status, {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers})
        if self.command != "HEAD":
            self.wfile.write(body)

    do_CONNECT = do_HEAD = do_GET

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def begin(self, status=200, headers=None):
        self.send_response(status)
        for name, value in (headers or {"Content-Type": "text/html"}).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
