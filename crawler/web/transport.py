"""The parts of requests that a crawler must change.

A plain session re-quotes URLs, reloads the CA bundle for each connection, connects to any address and has no total
deadline. Here the adapter is used bare, and its connections consult the `Exchange` that their thread is making.
"""

import os
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import certifi
from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, HTTPConnectionPool, HTTPSConnectionPool, PoolManager
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError, NameResolutionError

from crawler.web.addresses import PrivateAddressError, is_public
from crawler.web.urls import target_of

# The kernel resends a request for as long as a cut-off machine lives. It must give up before the host's lock lapses.
RESEND_SECONDS = 4
_POOLED_ORIGINS = 512
_POOLED_PER_ORIGIN = 64
_WATCH_SECONDS = 0.1


class CalledOffError(Exception):
    """The request lost its right to be sent or finished."""


@dataclass(eq=False, slots=True)
class Exchange:
    url: str
    deadline: float
    private_allowed: bool
    may_send: Callable[[], bool]
    called_off: Callable[[], bool]
    sock: socket.socket | None = None
    cut: bool = False


_current = threading.local()
_under_way: set[Exchange] = set()
_cutting = threading.Lock()


@contextmanager
def watched(exchange: Exchange) -> Iterator[None]:
    """Cuts the exchange's socket when it runs late or is called off, however slowly the server drips."""
    _watcher()
    _current.exchange = exchange
    _under_way.add(exchange)
    try:
        yield
    finally:
        with _cutting:
            _under_way.discard(exchange)


@cache
def _watcher() -> threading.Thread:
    def watch() -> None:
        while True:
            time.sleep(_WATCH_SECONDS if _under_way else 5 * _WATCH_SECONDS)
            with _cutting:
                for exchange in _under_way.copy():
                    if exchange.sock and (time.monotonic() > exchange.deadline or exchange.called_off()):
                        exchange.cut = True
                        with suppress(OSError):
                            socket.socket.shutdown(exchange.sock, socket.SHUT_RDWR)

    thread = threading.Thread(target=watch, name="deadlines", daemon=True)
    thread.start()
    return thread


def public_addresses(host: str, port: int | None) -> list[str]:
    found = [str(info[4][0]) for info in socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)]
    public = [address for address in found if is_public(address)]
    if not public:
        raise PrivateAddressError(f"{found[0]} is not a public address")
    return public


class _GuardedConnection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        sock = super()._new_conn() if _current.exchange.private_allowed else self._connect_to_public_address()
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * RESEND_SECONDS)
        return sock

    def _connect_to_public_address(self) -> socket.socket:
        """Connects to the very address that was checked, so a second DNS answer cannot slip in."""
        name = self._dns_host
        try:
            *others, last = public_addresses(name, self.port)
        except (socket.gaierror, UnicodeError) as error:
            raise NameResolutionError(self.host, self, socket.gaierror(*error.args[:2])) from error
        try:
            for self._dns_host in others:
                with suppress(ConnectTimeoutError):
                    return super()._new_conn()
            self._dns_host = last
            return super()._new_conn()
        finally:
            self._dns_host = name

    def request(self, method: str, url: str, *args: Any, **kwargs: Any) -> None:
        exchange: Exchange = _current.exchange
        if self.sock is None:
            self.connect()
        exchange.sock = self.sock
        if not exchange.may_send():
            raise CalledOffError
        super().request(method, target_of(exchange.url) if url.startswith("/") else exchange.url, *args, **kwargs)


class _GuardedTLSConnection(_GuardedConnection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _GuardedConnection


class _TLSPool(HTTPSConnectionPool):
    ConnectionCls = _GuardedTLSConnection

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs, ssl_context=_tls_context())


@cache
def _tls_context() -> ssl.SSLContext:
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE") or certifi.where()
    return ssl.create_default_context(cafile=bundle)


def _guarded(manager: PoolManager) -> PoolManager:
    manager.pool_classes_by_scheme = {"http": _Pool, "https": _TLSPool}
    return manager


class _Adapter(HTTPAdapter):
    def __init__(self) -> None:
        super().__init__(pool_connections=_POOLED_ORIGINS, pool_maxsize=_POOLED_PER_ORIGIN)
        _guarded(self.poolmanager)
        # requests parses the URL four times to find its pool.
        self._pool = lru_cache(_POOLED_ORIGINS)(self._find_pool)

    def proxy_manager_for(self, proxy: str, **proxy_kwargs: Any) -> PoolManager:
        return _guarded(super().proxy_manager_for(proxy, **proxy_kwargs))

    def get_connection_with_tls_context(
        self, request: PreparedRequest, verify: Any, proxies: Any = None, cert: Any = None
    ) -> HTTPConnectionPool:
        return self._pool(request.url or "", proxies.get("all") if proxies else None)

    def request_url(self, request: PreparedRequest, proxies: Any) -> str:
        return super().request_url(request, proxies) if proxies else "/"

    def _find_pool(self, origin: str, proxy: str | None) -> HTTPConnectionPool:
        manager = self.proxy_manager_for(proxy) if proxy else self.poolmanager
        return manager.connection_from_url(origin)

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The shared TLS context verifies; naming the bundle here would load it again for every connection."""

    def build_response(self, req: PreparedRequest, resp: BaseHTTPResponse) -> Response:
        response = Response()
        response.raw = resp
        return response


@cache
def adapter(private_allowed: bool) -> HTTPAdapter:
    """Two sets of pools, so that one job's connection to a private address is never lent to another job."""
    return _Adapter()
