"""Four real sites, from Debian's documentation packages, served by nginx on loopback.

apt-get install nginx-light python3.11-doc postgresql-doc-15 python-django-doc sqlite3-doc
python -m benchmarks.realweb      serves them for an hour, or until Ctrl-C
"""

import asyncio
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.support.processes import free_port, wait_for

ROOTS = {
    "python": Path("/usr/share/doc/python3.11/html"),
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
    "django": Path("/usr/share/doc/python-django-doc/html"),
    "sqlite": Path("/usr/share/doc/sqlite3"),
}


class Request(NamedTuple):
    time: float
    status: int
    path: str


class Web:
    def __init__(self, folder, roots):
        self._folder, self._read = folder, dict.fromkeys(roots, 0)
        self.origins = {name: f"http://127.0.2.{number}:{free_port()}" for number, name in enumerate(roots, 1)}
        self.seeds = {name: f"{origin}/index.html" for name, origin in self.origins.items()}

    def requests(self, site):
        """Those logged since the last call, robots.txt aside."""
        time.sleep(0.02)
        with (self._folder / f"{site}.log").open() as log:
            log.seek(self._read[site])
            lines = log.read().splitlines()
            self._read[site] = log.tell()
        logged = (line.split(maxsplit=2) for line in lines)
        return [Request(float(at), int(status), path) for at, status, path in logged if path != "/robots.txt"]


@contextmanager
def serving(roots=ROOTS):
    if missing := [str(root) for root in roots.values() if not root.exists()]:
        sys.exit(f"{', '.join(missing)} not found\n{__doc__}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        web = Web(folder, roots)
        servers = "".join(
            f"server {{ listen {web.origins[site][7:]}; root {root}; access_log {folder}/{site}.log brief; }}"
            for site, root in roots.items()
        )
        (folder / "nginx.conf").write_text(f"""
            daemon off; pid {folder}/pid; error_log {folder}/errors crit; events {{ worker_connections 4096; }}
            http {{ include /etc/nginx/mime.types; sendfile on; keepalive_requests 100000; access_log off;
                    log_format brief '$msec $status $request_uri'; {servers} }}""")
        with subprocess.Popen(["nginx", "-c", folder / "nginx.conf"]) as nginx:
            try:
                wait_for((folder / "pid").exists)
                yield web
            finally:
                nginx.terminate()


def _relay_slowly(listener, upstream, latency):
    async def copy(reader, writer, pause):
        with suppress(OSError), closing(writer):
            while data := await reader.read(1 << 18):
                await asyncio.sleep(pause)
                writer.write(data)
                await writer.drain()

    async def connect(reader, writer):
        answers, requests = await asyncio.open_connection(*upstream)
        await asyncio.gather(copy(reader, requests, latency), copy(answers, writer, 0))

    async def main():
        await (await asyncio.start_server(connect, sock=listener)).serve_forever()

    asyncio.run(main())


@contextmanager
def with_latency(seed, seconds):
    """The same page through a relay that holds back each request."""
    parts = urlsplit(seed)
    with socket.create_server((parts.hostname, 0)) as listener:
        relay = get_context("fork").Process(
            target=_relay_slowly, args=(listener, (parts.hostname, parts.port), seconds)
        )
        relay.start()
        try:
            yield f"http://{parts.hostname}:{listener.getsockname()[1]}{parts.path}"
        finally:
            relay.kill()
            relay.join()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), serving() as web:
        print("\n".join(web.seeds.values()))
        time.sleep(3600)
