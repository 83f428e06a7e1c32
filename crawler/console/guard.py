"""What every request must pass, and what every answer carries."""

import secrets
from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 8 << 20
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """The token travels in a header or the address, never in a cookie: browsers send those to every port of a host."""

    def __init__(self, app: ASGIApp, token: str, hosts: Sequence[str]) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {*_LOOPBACK_NAMES, *(host.lower().strip("[]") for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The page's own scripts and styles hold no data, and a browser fetches them without the token.
        is_asset = scope["path"].startswith("/static/")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-cache" if is_asset else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        app = self._app
        if refusal := self._refusal(Request(scope), is_asset):
            status, cause = refusal
            is_api = scope["path"].startswith("/api/")
            app = (
                JSONResponse({"error": cause, "field": None}, status)
                if is_api
                else PlainTextResponse(f"Web Hunter: {cause}.", status)
            )
        await app(scope, receive, send_guarded)

    def _refusal(self, request: Request, is_asset: bool) -> tuple[int, str] | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        if _name_in(host) not in self._hosts:
            return 403, "the console does not answer to this host name; `webhunter serve --allow-host NAME` adds one"
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return 403, "requests from other origins are refused"
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        given = bearer.strip() if scheme.lower() == "bearer" else request.query_params.get("token", "")
        if not is_asset and not secrets.compare_digest(given.encode(), self._token):
            return 401, "this needs the token: open the link that `webhunter serve` printed"
        if "transfer-encoding" in headers:
            return 411, "a body needs a Content-Length"
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, f"a body may have at most {MAX_BODY_BYTES >> 20} MB"
        return None


def _name_in(host: str) -> str | None:
    try:
        return None if set(host) & set("@/\\#?") else urlsplit(f"//{host}").hostname
    except ValueError:
        return None
