"""A keeper's side of the frontier: the parcels that come to it, and what it gives back."""

from typing import Any, NamedTuple

import msgspec

from crawler.frontier.connection import Connection
from crawler.frontier.records import Finding, Offer, PageRecord

_BATCH = 500
_decode_page = msgspec.msgpack.Decoder(PageRecord).decode


class Parcel(NamedTuple):
    """One for each URL whose turn came."""

    page: PageRecord
    data: bytes
    """What the reader sent; empty if it sent nothing, or was never shown the page."""


class Chunk(NamedTuple):
    """A part of a long body. The parts come before the page's parcel, which an attempt that fails never sends."""

    attempt: str
    offset: int
    data: bytes


class Batch(NamedTuple):
    chunks: list[Chunk]
    parcels: list[Parcel]
    end: str | None
    size: int


class Ending(msgspec.Struct, omit_defaults=True):
    notes: list[str] = []
    faulted: bool = False


class Handover(msgspec.Struct, omit_defaults=True):
    job: str
    validators: list[str] = []
    prepared: bool = False
    results: list[Finding] = []
    links: dict[int, list[Offer]] = {}
    written: str | None = None
    bytes: int | None = None
    ending: Ending | None = None


class Standing(msgspec.Struct):
    over: bool
    paused: bool = False
    preparing: bool = False
    closing: str = ""
    drained: bool = False
    roots: int = 0
    revision: int = 0


class ParcelPost:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def collect(self, job: str, wait: float) -> Batch:
        """The oldest parcels. They stay until a handover says that they are written."""
        with self._connection.translated():
            answer: Any = self._connection.redis.xread({f"wh:job:{job}:parcels": 0}, _BATCH, int(1000 * wait) or None)
        chunks, parcels, end, size = [], [], None, 0
        for position, fields in answer[0][1] if answer else ():
            if b"page" in fields:
                parcels.append(Parcel(_decode_page(fields[b"page"]), fields[b"data"]))
            elif b"chunk" in fields:
                attempt, offset = fields[b"chunk"].decode().split()
                chunks.append(Chunk(attempt, int(offset), fields[b"data"]))
            moment, sequence = position.decode().split("-")
            end, size = f"{moment}-{int(sequence) + 1}", size + sum(map(len, fields.values()))
        return Batch(chunks, parcels, end, size)

    def hand_over(self, handover: Handover) -> Standing:
        return msgspec.json.decode(self._connection.run("keep", handover), type=Standing)

    def jobs_to_keep(self, owner: str, standing: bool) -> list[str]:
        return [job.decode() for job in self._connection.run("jobs_to_keep", {"owner": owner, "standing": standing})]

    def has_standing_keeper(self, owner: str) -> bool:
        return bool(self._connection.run("has_standing_keeper", {"owner": owner}))
