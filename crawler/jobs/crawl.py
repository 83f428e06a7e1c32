"""What every kind of job is asked with, and how that becomes a plan for the frontier."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path, PurePath
from typing import Annotated, Any, ClassVar, Generic, TypeVar
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Meta

from crawler.errors import UsageError
from crawler.frontier.records import FIRST, JobStatus, Limits, Offer, PageRecord, Plan, offer
from crawler.jobs import part_of
from crawler.settings import setting
from crawler.units import Duration, byte_count, counted, seconds
from crawler.web.scope import Reach, Scope, url_pattern
from crawler.web.seeds import MAX_SEEDS, Seed, parse_seed
from crawler.web.urls import origin_of

DEFAULT_DELAY = 1.1
MAX_DELAY = 600
MAX_TIMEOUT = 3600
DEFAULT_SIZE = 25 << 20
MAX_SIZE = 500 << 20
MAX_LISTED = 1000

Result = TypeVar("Result")
Request = TypeVar("Request", bound="Crawl[Any]")
Count = Annotated[int, Meta(ge=1, le=10**12)]
_PRIVATE_FIELDS: dict[str, Any] = {"headers": {}, "cookies": {}, "auth": None, "proxy": None, "notify": ()}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def from_settings(name: str, default: Any = None) -> Any:
    return field(default_factory=lambda: setting(name, default))


class Secrets(msgspec.Struct):
    """Stored apart from the job's description, never shown, and dropped when the job ends."""

    headers_by_origin: dict[str, dict[str, str]]
    proxy: str | None


@dataclass(kw_only=True)
class Crawl(Generic[Result]):
    """The options that all kinds of job share. docs/options.md describes them. A kind adds `seeds` and its own."""

    kind: ClassVar[str]
    noun: ClassVar[str]
    """What one result is called. Empty for a kind that gives none."""
    result_type: ClassVar[type]
    largest_body: ClassVar[int] = MAX_SIZE
    steerable: ClassVar[tuple[str, ...]] = ("max_pages", "time_limit")
    """The options that may be changed while it runs."""

    scope: Reach = from_settings("scope", "site")
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    reserve: Sequence[str] = ()
    depth: Annotated[int, Meta(ge=0, le=10_000)] | None = from_settings("depth")
    max_pages: Count | None = from_settings("max_pages")
    time_limit: Duration | None = from_settings("time_limit")
    delay: Duration | None = from_settings("delay")
    per_host: Annotated[int, Meta(ge=1, le=64)] = from_settings("per_host", 1)
    timeout: Duration = from_settings("timeout", 60)
    max_size: int | str = from_settings("max_size", DEFAULT_SIZE)
    allow_private: bool = from_settings("allow_private", False)
    public_only: bool = False
    """For requests from strangers: not even a seed or a notification may reach a private address."""
    no_external: bool = False
    follow_traps: bool = False
    contact: str | None = from_settings("contact")
    keep: Duration = from_settings("keep", "30d")
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Mapping[str, str] = field(default_factory=dict, repr=False)
    auth: str | None = field(default=None, repr=False)
    proxy: str | None = field(default_factory=lambda: setting("proxy"), repr=False)
    notify: Sequence[str] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        for each in fields(self):
            setattr(self, each.name, _converted(each.name, getattr(self, each.name), each.type))
        for name in ("time_limit", "timeout", "keep"):
            if getattr(self, name) == 0:
                raise UsageError(f"{option_name(name)} must be more than 0")
        if self.delay is not None and seconds(self.delay, "delay") > MAX_DELAY:
            raise UsageError(f"delay may be at most {MAX_DELAY} seconds")
        if seconds(self.timeout, "timeout") > MAX_TIMEOUT:
            raise UsageError("timeout may be at most an hour")
        self.max_size = byte_count(self.max_size, "max-size")
        if not 0 < self.max_size <= self.largest_body:
            raise UsageError(f"max-size must be between 1 byte and {self.largest_body >> 20:,}MB")
        for pattern in (*self.include, *self.exclude):
            url_pattern(pattern)
        if self.contact is not None:
            _check_header("From", self.contact)
        if self.auth is not None and ":" not in self.auth:
            raise UsageError("auth must be written as USER:PASSWORD")
        if self.proxy is not None:
            _check_proxy(self.proxy)

    @property
    def kept(self) -> bool:
        """Whether the job has a keeper."""
        return False

    def typed_seeds(self) -> Sequence[str]:
        seeds: Sequence[str] = vars(self)["seeds"]
        return seeds

    def starting_points(self) -> list[Seed]:
        if not self.typed_seeds():
            raise UsageError(f"{self.kind} needs a seed: a page to start from")
        return parse_seeds(self.typed_seeds())

    def title(self) -> str:
        first, *others = self.starting_points()
        return first.url + f" and {len(others):,} more" * bool(others)

    def bounds(self) -> Scope:
        """For a restored request, whose seeds are whole URLs."""
        return Scope(self.scope, [*self.typed_seeds(), *self.reserve], self.include, self.exclude, self.no_external)

    def result(self, stored: Mapping[str, Any]) -> Result:
        """One result, from what was stored for it."""
        result: Result = msgspec.convert(stored, self.result_type)
        return result

    def news(self, results: Iterable[Result]) -> Iterable[str]:
        """What a notification says of a run: one entry for each result that is worth it."""
        return ()

    def headline(self, count: int) -> str:
        """The title of a notification with this many entries."""
        return counted(count, self.noun)

    def report(self, status: JobStatus, results: Sequence[Result], pages: Iterable[PageRecord]) -> str:
        """The run as one self-contained HTML page."""
        raise UsageError(f"a {self.kind} job has no HTML report")

    def own_limits(self) -> dict[str, Any]:
        """The fields of `Limits` that this kind sets."""
        return {}

    def plan(self) -> Plan:
        seeds, reserve = self.starting_points(), parse_seeds(self.reserve)
        options = {each.name: getattr(self, each.name) for each in fields(self) if each.name not in _PRIVATE_FIELDS}
        options |= {"seeds": [seed.url for seed in seeds], "reserve": [seed.url for seed in reserve]}
        delay = None if self.delay is None else 1000 * seconds(self.delay, "delay")
        limits: dict[str, Any] = {
            "kind": self.kind,
            "title": self.title()[:200],
            "noun": self.noun,
            "delay": 1000 * DEFAULT_DELAY if delay is None else delay,
            "local_delay": delay or 0,
            "per_host": self.per_host,
            "retention": 1000 * seconds(self.keep, "keep"),
            "host_weight": 0,
            "max_pages": self.max_pages,
            "max_depth": self.depth,
            "time_limit": None if self.time_limit is None else 1000 * seconds(self.time_limit, "time-limit"),
        }
        secrets = Secrets(self._headers_by_origin([*seeds, *reserve]), self.proxy)
        return Plan(
            Limits(**limits | self.own_limits()),
            spec=msgspec.json.encode({"kind": self.kind, "options": options}).decode(),
            secrets=msgspec.json.encode(secrets).decode(),
            seeds=_seed_offers(seeds),
            reserve=_seed_offers(reserve),
            notify=list(self.notify),
        )

    def _headers_by_origin(self, seeds: Sequence[Seed]) -> dict[str, dict[str, str]]:
        shared = {name.strip().title(): value.strip() for name, value in self.headers.items()}
        if self.cookies:
            pairs = [f"{name}={value}" for name, value in self.cookies.items()]
            shared["Cookie"] = "; ".join(filter(None, [shared.get("Cookie"), *pairs]))
        for name, value in shared.items():
            _check_header(name, value)
        by_origin: dict[str, dict[str, str]] = {}
        for seed in seeds:
            login = unquote(seed.login) or self.auth
            basic = {"Authorization": f"Basic {b64encode(login.encode()).decode()}"} if login else {}
            if shared or basic:
                by_origin.setdefault(origin_of(seed.url), {}).update(shared | basic)
        return by_origin


def restore(spec: Mapping[str, Any]) -> Crawl[Any]:
    """The request that a stored job was made from, without its logins."""
    crawl: Crawl[Any] = part_of(spec["kind"], "request")(**spec["options"], **_PRIVATE_FIELDS)
    return crawl


def parse_seeds(typed: Sequence[str]) -> list[Seed]:
    if len(typed) > MAX_SEEDS:
        raise UsageError(f"there are {len(typed):,} seeds; the limit is {MAX_SEEDS:,}")
    return list(dict.fromkeys(map(parse_seed, typed)))


def listed_names(listed: Sequence[str]) -> list[str]:
    """Extensions or domains, from items such as `pdf,*.JPG`."""
    return [name for item in listed for part in item.split(",") if (name := part.strip(" .*").lower())]


def option_name(field_name: str) -> str:
    return field_name.replace("_", "-")


def _seed_offers(seeds: Sequence[Seed]) -> list[Offer]:
    return [offer(seed.url, FIRST, role="guessed-seed" if seed.guessed_https else "seed") for seed in seeds]


def _converted(name: str, value: Any, kind: Any) -> Any:
    """The value as its field's type. Text is accepted for numbers, as settings arrive so, and one item for a list."""
    if kind in (Duration, Duration | None):
        return None if value is None and kind != Duration else seconds(value, option_name(name))
    if kind == Sequence[str]:
        value = [value] if isinstance(value, str | PurePath) else value
        if isinstance(value, Iterable):
            value = [str(Path(item).absolute()) if isinstance(item, PurePath) else item for item in value]
        if name not in ("seeds", "reserve") and isinstance(value, Sequence) and len(value) > MAX_LISTED:
            raise UsageError(f"{option_name(name)} has {len(value):,} items; the limit is {MAX_LISTED:,}")
    if kind in (str | Path, str | Path | None):
        # Whichever process opens it has another working folder.
        value = str(Path(value).expanduser().absolute()) if value and isinstance(value, str | PurePath) else value
        kind = str | None
    if isinstance(value, PurePath):
        value = str(value)
    if kind is bool and isinstance(value, str):
        value = {"yes": True, "on": True, "no": False, "off": False}.get(value.lower(), value)
    try:
        converted = msgspec.convert(value, kind, strict=False)
        msgspec.json.encode(converted)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        problem = "it is not valid UTF-8" if isinstance(error, UnicodeError) else str(error).replace("`", "")
        problem = re.sub(r"^Expected int\b.*, got (?:str|float)$", "write a whole number, in digits alone", problem)
        shown = "" if name in _PRIVATE_FIELDS else f" {str(value)[:80]!r}"
        raise UsageError(f"bad {option_name(name)}{shown}: {problem[0].lower()}{problem[1:]}") from None
    return converted


def _check_header(name: str, value: str) -> None:
    if not _HEADER_NAME.fullmatch(name):
        raise UsageError("a header's name may hold only letters, digits and hyphens")
    if not (value.isascii() and value.isprintable()):
        raise UsageError(f"the {name} header may hold only printable ASCII characters")


def _check_proxy(proxy: str) -> None:
    try:
        parts = urlsplit(proxy)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise UsageError("proxy must be an http:// or https:// address, such as http://proxy.example:3128")
