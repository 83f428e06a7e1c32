"""Runs the console: its token, its socket, and the web server."""

import errno
import os
import re
import secrets
import socket
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from crawler.errors import ClusterError, UsageError
from crawler.settings import setting


def chosen_token() -> str:
    """The operator's own, if there is one."""
    token = str(setting("console_token", ""))
    if token and not re.fullmatch(r"[\w.~-]{16,}", token, re.ASCII):
        raise UsageError("WEBHUNTER_CONSOLE_TOKEN needs 16 or more letters, digits or hyphens")
    return token


def stored_token(home: Path) -> str:
    """Kept in the data folder, so that a bookmark outlives a restart. Deleting the file changes it."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(home / "console-token", "a+", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.seek(0)
        if not (token := file.read().strip()):
            file.write(token := secrets.token_urlsafe(24))
    return token


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = "the port is in use, perhaps by another console" if error.errno == errno.EADDRINUSE else error.strerror
        raise ClusterError(f"cannot serve the console on {host}:{port}: {cause}") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Until SIGTERM or Ctrl-C. There is no access log, since addresses hold the token."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])
