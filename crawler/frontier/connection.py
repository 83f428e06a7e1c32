"""The connection to Redis, the script that runs there, and the version of what is stored."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha1
from pathlib import Path
from typing import Any

import msgspec
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from crawler.errors import ClusterError, RedisFullError, RedisUnavailableError, UsageError

FORMAT = 1
_FORMAT_KEY = "wh:format"
_WORK_FILES = ("keys", "hosts", "queue", "jobs", "claim", "commit")
_OTHER_FILES = ("keeping", "steering", "cluster", "schedules")
CONNECT_SECONDS = 3
REPLY_SECONDS = 10


class _ScriptMissingError(Exception):
    pass


def without_password(url: str) -> str:
    return re.sub(r"(?i)(password=)[^&]*", r"\1***", re.sub(r"^(\w+:/*)?.*@", r"\1***@", url))


class Connection:
    def __init__(self, url: str) -> None:
        self.url = url
        self._held = threading.local()
        self.shown = without_password(url)
        try:
            # A replayed write is the caller's decision: only some are harmless.
            self.redis = redis.Redis.from_url(
                url,
                retry=Retry(NoBackoff(), 0),
                socket_timeout=REPLY_SECONDS,
                socket_connect_timeout=CONNECT_SECONDS,
                max_connections=10_000,
                protocol=2,
            )
        except (ValueError, TypeError):
            raise UsageError(
                f"{self.shown!r} is not a Redis URL, such as redis://host:6379/0, rediss://:password@host or unix:///path"
            ) from None

    def answers(self) -> bool:
        try:
            with self.translated():
                self.redis.exists(_FORMAT_KEY)
        except RedisUnavailableError:
            return False
        return True

    def check_format(self) -> None:
        with self.translated():
            stored = self.redis.get(_FORMAT_KEY)
            if stored is None:
                self.redis.set(_FORMAT_KEY, FORMAT, nx=True)
            elif int(stored) > FORMAT:
                raise ClusterError(
                    f"Redis at {self.shown} holds data in format {int(stored)}, and this Web Hunter reads "
                    f"up to format {FORMAT}; upgrade it"
                )

    def run(self, operation: str, arguments: object = None, bulk: bytes = b"") -> Any:
        """Runs one of the script's operations, atomically. `bulk` reaches it as it is, outside the JSON."""
        source, sha = _script(whole=operation not in ("claim", "commit"))
        command = ("EVALSHA", sha, 0, operation, msgspec.json.encode(arguments or {}), bulk)
        try:
            return self.exchange(command)[0]
        except _ScriptMissingError:
            self.check_format()
            return self.exchange(("SCRIPT", "LOAD", source), command)[1]

    def exchange(self, *commands: tuple[Any, ...]) -> list[Any]:
        """Sends the commands together and waits once. The replies are as Redis gives them."""
        link = getattr(self._held, "link", None)
        if link is None:
            with self.held():
                return self.exchange(*commands)
        try:
            link.send_packed_command([b"".join(link.pack_commands(commands))], check_health=False)
            return [link.read_response() for _ in commands]
        except BaseException:
            link.disconnect()
            with self.translated():
                raise

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps one socket for this thread meanwhile: taking one from the pool costs as much as using it."""
        with self.translated():
            self._held.link = link = self.redis.connection_pool.get_connection()
        try:
            yield
        finally:
            self._held.link = None
            self.redis.connection_pool.release(link)

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except redis.AuthenticationError:
            raise ClusterError(f"Redis at {self.shown} refused the password, or needs one") from None
        except (redis.ConnectionError, redis.TimeoutError, redis.exceptions.InvalidResponse) as error:
            raise RedisUnavailableError(f"cannot reach Redis at {self.shown}: {error}") from None
        except redis.exceptions.NoScriptError:
            raise _ScriptMissingError from None
        except redis.ResponseError as error:
            if isinstance(error, redis.exceptions.OutOfMemoryError) or "OOM command" in str(error):
                raise RedisFullError(
                    "Redis is full, so work is paused; delete jobs or raise its maxmemory, and work goes on"
                ) from None
            if "MISCONF" in str(error):
                raise RedisFullError(
                    "Redis cannot write to its disk, so work is paused; free some space, and work goes on"
                ) from None
            raise ClusterError(f"Redis at {self.shown} refused a command: {error}") from None
        except TypeError as error:
            if "unexpected keyword" not in str(error):
                raise
            raise UsageError(f"the Redis URL {self.shown!r} has an option that is not known: {error}") from None

    def close(self) -> None:
        self.redis.connection_pool.disconnect()


@cache
def _script(whole: bool) -> tuple[str, str]:
    """Redis defines a script's functions again on each call, so the two busiest operations get a shorter one."""
    folder = Path(__file__).with_name("lua")
    source = "".join(
        (folder / f"{name}.lua").read_text(encoding="utf-8") for name in (*_WORK_FILES, *_OTHER_FILES * whole, "main")
    )
    return source, sha1(source.encode(), usedforsecurity=False).hexdigest()
