"""The cookies that a site sets, kept as text so that all of a job's workers can share them."""

from email.message import Message
from functools import lru_cache
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from urllib.request import Request

import msgspec

MAX_COOKIES = 50
MAX_COOKIE_LENGTH = 4096


def cookie_header(stored: str, url: str) -> str:
    request = Request(url)
    _read_only_jar(stored).add_cookie_header(request)
    return request.get_header("Cookie", "")


def with_cookies(stored: str, url: str, set_cookie: list[str]) -> str:
    headers = Message()
    for value in set_cookie[:MAX_COOKIES]:
        if len(value) <= MAX_COOKIE_LENGTH and value.isprintable():
            headers["Set-Cookie"] = value
    jar = _jar(stored)
    jar.extract_cookies(_Answer(headers), Request(url))  # type: ignore[arg-type]
    fields = [{name: value for name, value in vars(cookie).items() if name != "_rest"} for cookie in jar]
    return msgspec.json.encode(fields[-MAX_COOKIES:]).decode()


class _Answer:
    """All that a cookie jar asks of a response."""

    def __init__(self, headers: Message) -> None:
        self._headers = headers

    def info(self) -> Message:
        return self._headers


def _jar(stored: str) -> CookieJar:
    jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
    for fields in msgspec.json.decode(stored or "[]"):
        jar.set_cookie(Cookie(**fields, rest={}))
    return jar


_read_only_jar = lru_cache(maxsize=256)(_jar)
