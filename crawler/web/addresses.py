"""Which network addresses a crawler may be led to by a stranger's page."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from crawler.web.urls import host_of

LOCAL_HOSTS = frozenset({"localhost", "127.0.0.1", "[::1]"})
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")


_guarded = ContextVar("guarded", default=False)


class PrivateAddressError(Exception):
    pass


def is_public(address: str) -> bool:
    parsed = ip_address(address.partition("%")[0])
    if isinstance(parsed, IPv6Address):
        # These forms carry an IPv4 address, and `is_global` does not look inside them.
        inner = ip_address(parsed.packed[-4:]) if parsed in _NAT64 else parsed.ipv4_mapped or parsed.sixtofour
        if inner:
            return is_public(str(inner))
        if parsed not in _GLOBAL_UNICAST:
            return False
    return parsed.is_global and not parsed.is_multicast


def server_of(url: str) -> str:
    """What a lock and a delay belong to: a host, except that each port of this machine is a server of its own."""
    host = host_of(url)
    return url.split("/", 3)[2] if host in LOCAL_HOSTS else host


def is_address(host: str) -> bool:
    """For a host that the URL parser has normalised: only an IPv4 address can end in a number."""
    return host.startswith("[") or host.rpartition(".")[2].isdecimal()


@contextmanager
def public_connections_only() -> Iterator[None]:
    """For a library that makes its own connections. Python reports each one, redirects included, as it is made."""
    _listen_for_connections()
    before = _guarded.set(True)
    try:
        yield
    finally:
        _guarded.reset(before)


@cache
def _listen_for_connections() -> None:
    def vet(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.sendto") and _guarded.get():
            host = arguments[1][0] if isinstance(arguments[1], tuple) else ""
            if not ((":" in host or is_address(host)) and is_public(host)):
                raise PrivateAddressError(f"{host} is not a public address")

    sys.addaudithook(vet)
