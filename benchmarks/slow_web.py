"""Any number of endless generated hosts behind one light server, with a fixed latency and a log.

It listens on every address, so it runs only inside the private hub of tests.support.network.
"""

import asyncio
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import pairwise
from multiprocessing import get_context

PORT = 8000
WORDS = "the quick crawler reads every page once and asks each host politely for the next " * 30


def _respond(path, fan_out):
    if path == "/robots.txt":
        return b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"
    number = int(path.strip("/") or 0)
    links = "".join(f'<a href="/{fan_out * number + step}">Chapter {step}</a> ' for step in range(1, fan_out + 1))
    body = f'<title>Page</title><a href="/">Home</a><p>{WORDS[: 1200 + number * 97 % 1200]}</p>{links}'.encode()
    return b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


def _serve(pipe, latency, fan_out, hanging):
    log = defaultdict(list)

    class Connection(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport, self.host, self.received = transport, transport.get_extra_info("sockname")[0], b""

        def data_received(self, data):
            self.received += data
            if self.received.endswith(b"\r\n\r\n"):
                path, self.received = self.received.split(b" ", 2)[1].decode(), b""
                log[self.host].append(time.monotonic())
                if self.host not in hanging:
                    answer = _respond(path, fan_out.get(self.host, 5))
                    asyncio.get_running_loop().call_later(latency, self.transport.write, answer)

    async def main():
        loop = asyncio.get_running_loop()
        async with await loop.create_server(Connection, "0.0.0.0", PORT, backlog=4096):
            pipe.send("ready")
            await loop.run_in_executor(None, pipe.recv)
        pipe.send(dict(log))

    asyncio.run(main())


@contextmanager
def serving(latency, fan_out=None, hanging=()):
    """Gives a dictionary that, after the block, holds each host's request times."""
    ours, theirs = get_context("fork").Pipe()
    server = get_context("fork").Process(
        target=_serve, args=(theirs, latency, fan_out or {}, set(hanging)), daemon=True
    )
    server.start()
    ours.recv()
    log = {}
    try:
        yield log
    finally:
        ours.send("stop")
        log.update(ours.recv())
        server.join()


def steady_rate(log, hosts, warm_up, seconds):
    start = min(times[0] for times in log.values()) + warm_up
    return sum(start <= at < start + seconds for host in hosts for at in log.get(host, ())) / seconds


def closest_gap(log):
    return min(later - earlier for times in log.values() for earlier, later in pairwise(times))
