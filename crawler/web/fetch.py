"""One HTTP request, bounded in time and size. Redirects and retries are the caller's, since each must wait its turn."""

import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache
from http.client import HTTPException

import requests
from requests.structures import CaseInsensitiveDict
from requests.utils import get_environ_proxies
from urllib3 import HTTPHeaderDict, HTTPResponse
from urllib3 import exceptions as failures
from urllib3.util.request import ACCEPT_ENCODING

from crawler.web.outcomes import Outcome, outcome_of
from crawler.web.transport import CalledOffError, Exchange, PrivateAddressError, adapter, public_addresses, watched
from crawler.web.urls import host_of, origin_of

CONNECT_SECONDS = 10
_CHUNK = 256 * 1024
# Reading a short error page is cheaper than a new connection.
_WORTH_DRAINING = 16 * 1024


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    headers: Mapping[str, str]
    timeout: float
    max_bytes: int
    reads: Callable[[str], bool] = lambda media_type: True
    private_allowed: bool = False
    proxy: str | None = None
    may_send: Callable[[], bool] = lambda: True
    called_off: Callable[[], bool] = lambda: False


@dataclass(slots=True)
class Response:
    url: str
    outcome: Outcome
    detail: str = ""
    status: int = 0
    headers: HTTPHeaderDict = field(default_factory=HTTPHeaderDict)
    body: bytes = b""
    seconds: float = 0.0

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "")

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].partition(",")[0].strip().lower()

    @property
    def location(self) -> str:
        """http.client reads headers as Latin-1; browsers read this one as UTF-8."""
        first = next(iter(self.headers.getlist("Location")), "")
        return "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in first.encode("latin-1"))

    @property
    def retry_after(self) -> float:
        """RFC 9110, 10.2.3: seconds, or a date, which is measured against the server's own clock."""
        value = self.headers.get("Retry-After", "").strip()
        if value.isdecimal():
            return float(value[:9])
        until, now = parsedate_tz(value), parsedate_tz(self.headers.get("Date", ""))
        with suppress(ValueError, OverflowError):
            return max(mktime_tz(until) - (mktime_tz(now) if now else time.time()), 0) if until else 0
        return 0


def fetch(request: Request) -> Response:
    """Raises only CalledOffError; every other failure is an outcome."""
    started = time.monotonic()
    proxies = {"all": request.proxy} if request.proxy else _environment_proxies(origin_of(request.url))
    trusting = request.private_allowed or bool(proxies)
    exchange = Exchange(request.url, started + request.timeout, trusting, request.may_send, request.called_off)
    response = Response(request.url, Outcome.FETCHED)
    raw: HTTPResponse | None = None
    try:
        if proxies and not request.private_allowed:
            # The proxy makes the connection, so the most that can be checked is what the name means here.
            with suppress(socket.gaierror):
                public_addresses(host_of(request.url), None)
        with watched(exchange):
            timeout = (min(CONNECT_SECONDS, request.timeout), request.timeout)
            raw = adapter(trusting).send(_prepared(request), stream=True, timeout=timeout, proxies=proxies).raw
            _read(raw, request, response)
    except PrivateAddressError as error:
        response.outcome, response.detail = Outcome.PRIVATE_ADDRESS, f"{error}; --allow-private permits it"
    except (OSError, ValueError, failures.HTTPError, HTTPException) as error:
        if response.outcome is Outcome.FETCHED:
            response.outcome, response.detail = _diagnose(error, answered=raw is not None)
    finally:
        if raw is not None and raw.connection is not None:
            raw.close()
            raw.release_conn()
    if exchange.cut:
        if request.called_off():
            raise CalledOffError
        # A body with no stated length ends cleanly when its socket is cut.
        response.outcome, response.detail = Outcome.TIMED_OUT, f"not finished after {request.timeout:g} s"
    response.seconds = time.monotonic() - started
    return response


def _prepared(request: Request) -> requests.PreparedRequest:
    prepared = requests.PreparedRequest()
    # The connection puts the URL on the request line exactly as it was linked.
    prepared.method, prepared.url = "GET", origin_of(request.url) + "/"
    prepared.headers = CaseInsensitiveDict({"Accept-Encoding": ACCEPT_ENCODING, **request.headers})
    return prepared


def _read(raw: HTTPResponse, request: Request, response: Response) -> None:
    response.status, response.headers, response.outcome = raw.status, raw.headers, outcome_of(raw.status)
    if response.outcome is not Outcome.FETCHED:
        response.detail = f"HTTP {raw.status}"
        if raw.length_remaining is not None and raw.length_remaining <= _WORTH_DRAINING:
            raw.read(decode_content=False)
        return
    if not request.reads(response.media_type):
        response.outcome, response.detail = Outcome.UNWANTED_CONTENT, response.media_type[:100]
        return
    chunks, size = [], 0
    for chunk in raw.stream(_CHUNK, decode_content=True):
        chunks.append(chunk)
        size += len(chunk)
        if size > request.max_bytes:
            response.outcome, response.detail = Outcome.TOO_LARGE, f"over {request.max_bytes:,} bytes"
            break
    response.body = b"".join(chunks)


def _diagnose(error: BaseException, answered: bool) -> tuple[Outcome, str]:
    causes = [error]
    while len(causes) < 10 and (cause := causes[-1].__cause__ or causes[-1].__context__):
        causes.append(cause)
    detail = str(causes[-1])[:200]

    def caused_by(*kinds: type[BaseException]) -> bool:
        return any(isinstance(cause, kinds) for cause in causes)

    if caused_by(failures.ProxyError):
        return Outcome.PROXY_FAILED, detail
    if caused_by(TimeoutError, failures.ReadTimeoutError):
        return Outcome.TIMED_OUT, detail
    if caused_by(failures.DecodeError):
        return Outcome.UNREADABLE, f"bad content encoding: {detail}"
    if answered:
        return Outcome.TRUNCATED, detail
    if caused_by(requests.exceptions.SSLError):
        return Outcome.TLS_FAILED, detail
    if caused_by(failures.NameResolutionError, UnicodeError):
        return Outcome.UNKNOWN_HOST, detail
    return Outcome.CONNECTION_FAILED, detail


@lru_cache(maxsize=4096)
def _environment_proxies(origin: str) -> dict[str, str]:
    proxies = get_environ_proxies(origin)
    proxy = proxies.get(origin.partition(":")[0]) or proxies.get("all")
    return {"all": proxy if "://" in proxy else f"http://{proxy}"} if proxy else {}
