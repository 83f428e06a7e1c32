"""Runs the keepers of the jobs that were submitted from one data folder.

A watched job's keeper is a thread of its command. Any other is run by a coordinator with that data folder, by
`webhunter keeper`, or by `python -m crawler.runtime.keepers HOME`, which ends when it has nothing to keep.
"""

import os
import secrets
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from crawler.errors import ClusterError, RedisUnavailableError, WebHunterError
from crawler.frontier.connection import Connection
from crawler.frontier.jobs import JobStore
from crawler.frontier.parcels import ParcelPost, Standing
from crawler.frontier.work import Frontier
from crawler.jobs import part_of
from crawler.jobs.crawl import restore
from crawler.jobs.keeping import Desk, Keeper, scratch_of
from crawler.runtime import logs
from crawler.runtime.children import python_module
from crawler.runtime.embedded import try_lock
from crawler.web.urls import fingerprint

TEND_SECONDS = 0.5
_COLLECT_SECONDS = 0.2
# Parcels gather for this long, since a transaction for each would cost more than the page.
_GATHER_SECONDS = 0.04
_WORTH_A_BATCH = 1 << 20
_VALIDATORS_AT_ONCE = 2000
_ABANDONED_SECONDS = 400 * 86_400


def owner_id(home: Path) -> str:
    record = home / "id"
    try:
        if not record.exists():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = home / f"id.{secrets.token_hex(8)}"
            draft.write_text(draft.suffix[1:])
            with suppress(FileExistsError):
                record.hardlink_to(draft)
            draft.unlink()
        return record.read_text().strip()
    except OSError as error:
        raise ClusterError(f"cannot use the data folder {home}: {error.strerror}; set WEBHUNTER_HOME") from None


class Keeping(threading.Thread):
    """Keeps one job until it ends or is paused. It waits while another process keeps that job."""

    def __init__(self, connection: Connection, job: str, home: Path) -> None:
        super().__init__(name=f"keeper-{job}", daemon=True)
        self.leaving = threading.Event()
        """Once set, an absent Redis or another keeper is not waited for."""
        self._connection, self._job, self._home = connection, job, home
        self.start()

    def run(self) -> None:
        scratch = scratch_of(self._home, self._job)
        while True:
            try:
                scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
                with (scratch / "lock").open("ab") as lock:
                    if try_lock(lock):
                        if self._keep():
                            shutil.rmtree(scratch, ignore_errors=True)
                        _sweep(scratch.parent)
                        return
            except RedisUnavailableError:
                pass
            except (WebHunterError, OSError, sqlite3.Error) as error:
                self._fail(str(error))
                return
            except Exception as error:
                logs.exception("a keeper failed", job=self._job)
                self._fail(f"a fault in Web Hunter: {error!r}")
                return
            if self.leaving.wait(TEND_SECONDS):
                return

    def _keep(self) -> bool:
        """Returns whether the job is over. A job that is steered gets a new keeper, which knows of the change."""
        jobs = JobStore(self._connection)
        while True:
            status, crawl = jobs.status(self._job), restore(jobs.spec(self._job))
            desk = Desk(self._connection, status, crawl.bounds(), self._home)
            if not (standing := desk.flush()).over:
                with closing(part_of(crawl.kind, "keeper")(crawl, desk)) as keeper:
                    if standing.preparing:
                        _prepare(keeper, desk)
                    standing = self._deliver(keeper, desk, status.revision)
            if standing.over or standing.revision == status.revision:
                return standing.over

    def _deliver(self, keeper: Keeper[Any], desk: Desk, revision: int) -> Standing:
        post = ParcelPost(self._connection)
        while not (standing := desk.flush()).over and standing.revision == revision:
            if standing.drained and standing.paused:
                break
            if standing.drained and standing.closing:
                ending = keeper.finish(standing.closing)
                desk.pending.ending = ending
                continue
            began = time.monotonic()
            batch = post.collect(self._job, _COLLECT_SECONDS)
            # A seed may have widened the scope.
            if any(parcel.page.role == "seed" for parcel in batch.parcels) and desk.flush().revision != revision:
                continue
            for chunk in batch.chunks:
                keeper.take_chunk(chunk)
            if batch.parcels:
                keeper.take(batch.parcels)
            else:
                keeper.wait()
            desk.pending.written, desk.pending.bytes = batch.end, batch.size
            if batch.size < _WORTH_A_BATCH and not desk.pending.links:
                time.sleep(max(began + _GATHER_SECONDS - time.monotonic(), 0))
        return standing

    def _fail(self, cause: str) -> None:
        with suppress(WebHunterError):
            Frontier(self._connection, self._job).fail(cause[:300])
            shutil.rmtree(scratch_of(self._home, self._job), ignore_errors=True)


def _prepare(keeper: Keeper[Any], desk: Desk) -> None:
    copies = iter(keeper.validators())
    while some := list(islice(copies, _VALIDATORS_AT_ONCE)):
        desk.pending.validators = [word for url, validators in some for word in (fingerprint(url), validators)]
        desk.flush()
    desk.pending.prepared = True


def _sweep(scratches: Path) -> None:
    """Clears up after jobs that were paused and never resumed."""
    for scratch in scratches.iterdir():
        with suppress(OSError), (scratch / "lock").open("ab") as lock:
            newest = max(each.stat().st_mtime for each in scratch.iterdir())
            if time.time() - newest > _ABANDONED_SECONDS and try_lock(lock):
                shutil.rmtree(scratch)


class Keepers:
    """Keeps the jobs of a data folder that no command watches."""

    def __init__(self, connection: Connection, home: Path, standing: bool) -> None:
        self._connection, self._home, self._standing = connection, home, standing
        self._owner = owner_id(home)
        self._running: dict[str, Keeping] = {}

    def tend(self) -> bool:
        """Returns whether there is any job to keep."""
        self._running = {job: keeping for job, keeping in self._running.items() if keeping.is_alive()}
        wanted = ParcelPost(self._connection).jobs_to_keep(self._owner, self._standing)
        for job in self._running.keys() - wanted:
            self._running[job].leaving.set()
        for job in wanted:
            self._running[job] = self._running.get(job) or Keeping(self._connection, job, self._home)
        return bool(self._running)

    def serve(self, stopping: threading.Event) -> None:
        outage = logs.Outage()
        while not stopping.is_set():
            try:
                if not self.tend() and not self._standing:
                    return
                outage.ended()
            except RedisUnavailableError as error:
                outage.began(error)
            stopping.wait(TEND_SECONDS)


def keep_in_background(redis_url: str, home: Path) -> None:
    process = subprocess.Popen(
        python_module(__name__, str(home)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"WEBHUNTER_REDIS_URL": redis_url},
        cwd="/",
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()


if __name__ == "__main__":
    Keepers(Connection(os.environ["WEBHUNTER_REDIS_URL"]), Path(sys.argv[1]), standing=False).serve(threading.Event())
