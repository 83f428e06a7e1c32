"""One HTTP request, bounded in time and size. Redirects and retries are the caller's, since each must wait its turn."""

import math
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

from crawler.web.addresses import PrivateAddressError
from crawler.web.outcomes import Outcome, outcome_of
from crawler.web.transport import CalledOffError, Exchange, adapter, public_addresses, watched
from crawler.web.urls import host_of, origin_of

CONNECT_SECONDS = 10
_CHUNK = 256 * 1024
_PASSED_ON_AT = 1 << 20
# Reading a short error page is cheaper than a new connection.
_WORTH_DRAINING = 16 * 1024


@dataclass(slots=True)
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
    method: str = "GET"
    form: str | None = None
    validators: str = ""
    """From an earlier response. They make the request conditional."""
    sink: Callable[[str], Callable[[int, bytes], None] | None] = lambda media_type: None
    """May give, for a media type, where to pass a long body piece by piece. The timeout is then for each piece."""
    max_passed_on: int = 0


@dataclass(slots=True)
class Response:
    url: str
    outcome: Outcome
    detail: str = ""
    status: int = 0
    headers: HTTPHeaderDict = field(default_factory=HTTPHeaderDict)
    body: bytes = b""
    seconds: float = 0.0
    passed_on: int = 0
    """How many bytes went to the sink. `body` holds those after them."""

    @property
    def validators(self) -> str:
        etag, modified = (self.headers.get(name, "") for name in ("ETag", "Last-Modified"))
        # RFC 9110, 8.8.2.2: a page may change again within the second that its date names.
        usable = (etag, "" if modified == self.headers.get("Date") else modified)
        return "\n".join(each * (each.isascii() and each.isprintable() and len(each) < 256) for each in usable).rstrip()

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
            _read(raw, request, response, exchange)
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
    prepared.method, prepared.url = request.method, origin_of(request.url) + "/"
    headers = {"Accept-Encoding": ACCEPT_ENCODING, **request.headers}
    if request.validators:
        conditions = zip(("If-None-Match", "If-Modified-Since"), request.validators.split("\n"), strict=False)
        headers |= {name: value for name, value in conditions if value}
    if request.form is not None:
        prepared.method, prepared.body = "POST", request.form.encode()
        headers |= {"Content-Type": "application/x-www-form-urlencoded", "Content-Length": str(len(prepared.body))}
    prepared.headers = CaseInsensitiveDict(headers)
    return prepared


def _read(raw: HTTPResponse, request: Request, response: Response, exchange: Exchange) -> None:
    response.status, response.headers, response.outcome = raw.status, raw.headers, outcome_of(raw.status)
    if raw.status == 304 and request.validators:
        response.outcome = Outcome.UNCHANGED
    elif response.outcome is not Outcome.FETCHED:
        response.detail = f"HTTP {raw.status}"
    elif request.method == "HEAD" or not request.reads(response.media_type):
        response.outcome, response.detail = Outcome.UNWANTED_CONTENT, response.media_type[:100]
    else:
        _read_body(raw, request, response, exchange)
        return
    if raw.length_remaining is not None and raw.length_remaining <= _WORTH_DRAINING:
        raw.read(decode_content=False)


def _read_body(raw: HTTPResponse, request: Request, response: Response, exchange: Exchange) -> None:
    sink = request.sink(response.media_type)
    limit = request.max_passed_on if sink else request.max_bytes
    chunks, size = [], 0
    stated_too_long = sink is not None and (raw.length_remaining or 0) > limit
    for chunk in () if stated_too_long else raw.stream(_CHUNK, decode_content=True):
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            break
        if sink and size - response.passed_on >= _PASSED_ON_AT:
            # A slow keeper is not the server's fault.
            exchange.deadline = math.inf
            sink(response.passed_on, b"".join(chunks))
            chunks, response.passed_on, exchange.deadline = [], size, time.monotonic() + request.timeout
    if stated_too_long or size > limit:
        response.outcome, response.detail = Outcome.TOO_LARGE, f"over {limit:,} bytes"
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
