"""From what a client asks for to a job that stays inside the data folder and off private addresses."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from crawler.console.forms import forms
from crawler.errors import QueryError, UsageError
from crawler.jobs import part_of
from crawler.jobs.crawl import MAX_LISTED, Crawl, option_name, parse_seeds
from crawler.runtime.notifier import check_targets
from crawler.web.addresses import is_address, is_public
from crawler.web.seed_lists import read_seed_list
from crawler.web.urls import host_of

_NAME = re.compile(r"\w[\w .-]{0,59}")
# Other services and parameters can read a file, or speak to this machine's desktop or log.
_SERVICES = re.compile(r"(?:json|form|ntfy|gotify|mailto|mmost)s?|slack|discord|tgram|pover")
_PARAMETERS = ("to", "from", "name", "user", "pass", "smtp", "mode", "auth", "token", "priority", "tags", "format")
_WORDS_FOR = {"seeds": "seed|STORE|folder or file", "out": "mirror's name", "db": "index's name", "hints": "hint"}


class OptionError(UsageError):
    def __init__(self, message: str, field: str | None) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def blamed_on(names: Sequence[str], values: Mapping[str, object] | None = None) -> Iterator[None]:
    """Gives a usage error the option that its message names or quotes first, so that a form can show it there."""
    try:
        yield
    except OptionError:
        raise
    except UsageError as error:
        places = [(0, name) for name in names if name in ("query", "when") and isinstance(error, QueryError)]
        for name in names:
            if found := re.search(
                rf"\b(?:{_WORDS_FOR.get(name) or option_name(name).removesuffix('s')})s?\b", str(error)
            ):
                places.append((found.start(), name))
        for name, value in (values or {}).items():
            items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
            places += [
                (at, name)
                for item in islice(items, MAX_LISTED)
                if (at := str(error).find(repr(item))) >= 0 and isinstance(item, str)
            ]
        raise OptionError(str(error), names[0] if len(names) == 1 else min(places, default=(0, None))[1]) from None


def checked_name(name: object, what: str) -> str:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise UsageError(f"{what} may have up to 60 letters, digits, spaces, dots and hyphens; it is not a path")
    return name


class Intake:
    def __init__(self, home: Path, allow_private: bool) -> None:
        self._home, self.allow_private = home, allow_private
        self.forms = forms(allow_private)

    def crawl(self, kind: str, given: dict[str, Any]) -> Crawl[Any]:
        if kind not in self.forms:
            raise UsageError(f"there is no kind of job {kind[:40]!r}; choose from {', '.join(self.forms)}")
        allowed = [field.name for field in (*self.forms[kind].main, *self.forms[kind].more)]
        if unknown := [name for name in given if name not in allowed]:
            raise UsageError(f"a {kind} job from the console has no option {unknown[0][:40]!r}")
        options = {name: value for name, value in given.items() if value not in (None, "")}
        with blamed_on(["seeds"]):
            options["seeds"] = self.seeds(options.get("seeds", []))
        with blamed_on(list(dict.fromkeys(["query", "seeds", *options])), options):
            if not options["seeds"] and kind != "shop":
                raise UsageError(f"{kind} needs a seed: a page to start from")
            options |= self._places(kind, options)
            try:
                crawl: Crawl[Any] = part_of(kind, "request")(**options, public_only=not self.allow_private)
            except (TypeError, AttributeError) as error:
                raise UsageError(f"an option has the wrong type: {error}") from None
            crawl.starting_points()
        with blamed_on(["reserve"]):
            self.seeds(crawl.reserve)
        with blamed_on(["notify"]):
            for target in crawl.notify:
                self._check_notification(target)
            check_targets(crawl.notify)
        return crawl

    def seeds(self, given: object) -> list[str]:
        """Web addresses only: no client may name a folder."""
        typed = read_seed_list(given.encode(), "the list") if isinstance(given, str) else given
        if not (isinstance(typed, list | tuple) and all(isinstance(each, str) for each in typed)):
            raise UsageError("seeds must be text, or a list of addresses")
        for seed in parse_seeds(typed):
            self._check_host(host_of(seed.url))
        # A bare name such as notes.txt is a file if there is one, and no client should learn whether there is.
        return [each if "://" in each else f"//{each.strip().lstrip('/')}" for each in typed]

    def _places(self, kind: str, options: dict[str, Any]) -> dict[str, Any]:
        if kind == "mirror":
            host = re.sub(r"[^\w.-]", "", host_of(parse_seeds(options["seeds"][:1])[0].url))[:60]
            name = checked_name(options.get("out", host), "a mirror's name")
            if not isinstance(options.get("warc", False), bool):
                raise UsageError("warc must be true or false here: the archive takes the mirror's name")
            archive = self._home / "archives" / f"{name}.warc.gz" if options.get("warc") else None
            return {"out": self._home / "mirrors" / name, "warc": archive}
        if kind == "index":
            return {"db": index_file(self._home, options.get("db", "default"))}
        if "recipes" in options:
            text = str(options["recipes"]).encode()
            path = self._home / "recipes" / f"{blake2b(text, digest_size=8).hexdigest()}.toml"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text)
            return {"recipes": [path]}
        return {}

    def _check_notification(self, target: str) -> None:
        scheme, _, rest = target.partition("://")
        if not _SERVICES.fullmatch(scheme) or re.search(r"[\s,;]", target):
            raise UsageError(
                "the console notifies by json, form, ntfy, gotify, mailto, mmost, slack, discord, tgram or pover"
            )
        if odd := [name for name, _ in parse_qsl(rest.partition("?")[2], True) if name not in _PARAMETERS]:
            raise UsageError(f"a notify address from the console may not have the parameter {odd[0][:40]!r}")
        with_host = re.fullmatch(r"(?:[^/]*@)?(localhost|\[[\da-fA-F:.]+\]|\d+(?:\.\d+){3})(?:[:/?].*)?", rest)
        if with_host:
            self._check_host(with_host[1])

    def _check_host(self, host: str) -> None:
        """Only for an early, clear answer. What holds is the check of each connection, which `public_only` asks for."""
        try:
            is_private = host == "localhost" or (is_address(host) and not is_public(host.strip("[]")))
        except ValueError:
            raise UsageError(f"{host} is not an address") from None
        if is_private and not self.allow_private:
            raise UsageError(f"{host} is a private address; `webhunter serve --allow-private` permits those")


def index_file(home: Path, name: object) -> Path:
    return home / "indexes" / (checked_name(name, "an index's name") + ".sqlite")
