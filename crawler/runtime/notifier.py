"""Tells people, through Apprise, of new results and failed runs. A delivery is retried until it succeeds."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from itertools import islice
from typing import Any, NamedTuple

from crawler.errors import UsageError, WebHunterError
from crawler.frontier.jobs import JobStore, Notification
from crawler.jobs.crawl import Crawl, restore
from crawler.runtime import logs
from crawler.summary import failure_of
from crawler.units import printable
from crawler.web.addresses import PrivateAddressError, public_connections_only

MAX_TRIES = 15
FIRST_RETRY_SECONDS = 2
_SENDING_SECONDS = 120
_LISTED = 20
_ENTRY_LENGTH = 1500


class Message(NamedTuple):
    title: str
    body: str
    failure: bool = False


def check_targets(targets: Sequence[str]) -> None:
    for position, target in enumerate(targets, 1):
        from apprise import Apprise

        if not Apprise().add(target):
            raise UsageError(
                f"notify address {position} is not one that Apprise knows; a webhook is written json://host/path "
                "or jsons://host/path"
            )


class Notifier:
    def __init__(self, jobs: JobStore) -> None:
        self._jobs = jobs
        self._senders: list[threading.Thread] = []

    def send_due(self) -> None:
        """Returns at once: a slow service must not hold up the coordinator."""
        self._senders = [sender for sender in self._senders if sender.is_alive()]
        while len(self._senders) < 8 and (notification := self._jobs.take_notification(_SENDING_SECONDS)):
            self._senders.append(threading.Thread(target=self._send, args=(notification,), daemon=True))
            self._senders[-1].start()

    def finish(self) -> None:
        for sender in self._senders:
            sender.join(15)

    def _send(self, notification: Notification) -> None:
        job, targets, attempt = notification
        try:
            crawl = restore(self._jobs.spec(job))
            message = self._compose(job, crawl)
            failed = (
                [target for target in targets if not _deliver(target, message, crawl.public_only)] if message else []
            )
            retry = bool(failed) and attempt < MAX_TRIES
            self._jobs.settle_notification(job, failed if retry else [], FIRST_RETRY_SECONDS * 2 ** (attempt - 1))
        except WebHunterError as error:
            logs.warning("notification put off", job=job, cause=str(error))
            return
        if failed:
            logs.warning("notification failed", job=job, attempt=attempt, will_retry=retry)
        elif message:
            logs.info("notification sent", job=job)

    def _compose(self, job: str, crawl: Crawl[Any]) -> Message | None:
        status = self._jobs.status(job)
        subject = printable(f"{status.kind} {status.title}")
        if status.state == "failed":
            return Message(f"Web Hunter: {subject} failed", failure_of(status, self._jobs.pages(job)), failure=True)
        news = iter(crawl.news(map(crawl.result, self._jobs.results(job))))
        entries = ["\n".join(map(printable, entry[:_ENTRY_LENGTH].splitlines())) for entry in islice(news, _LISTED)]
        if not entries:
            return None
        more = sum(1 for _ in news)
        title = f"Web Hunter: {crawl.headline(len(entries) + more)} for {subject}"
        return Message(title, "\n".join(entries + [f"and {more:,} more: webhunter jobs results {job}"] * bool(more)))


def _deliver(target: str, message: Message, public_only: bool) -> bool:
    from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType

    service = Apprise(target, asset=AppriseAsset(async_mode=False))
    kind = NotifyType.FAILURE if message.failure else NotifyType.INFO
    with suppress(PrivateAddressError), public_connections_only() if public_only else nullcontext():
        # Naming the format makes Apprise escape a page's title for the services that read HTML.
        return bool(service.notify(message.body, message.title, notify_type=kind, body_format=NotifyFormat.TEXT))
    return False
