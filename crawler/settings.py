"""Settings that outlast one command: WEBHUNTER_* variables, then settings.toml in the data folder."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from crawler.errors import UsageError

NAMES = (
    "redis_url",
    "allow_private",
    "contact",
    "delay",
    "depth",
    "keep",
    "max_pages",
    "max_size",
    "per_host",
    "proxy",
    "scope",
    "time_limit",
    "timeout",
    "flower_login",
    "console_token",
    "searxng",
    "model",
)


def home() -> Path:
    chosen = os.environ.get("WEBHUNTER_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("webhunter")


def setting(name: str, default: Any = None) -> Any:
    return os.environ.get(f"WEBHUNTER_{name.upper()}", "").strip() or _from_file().get(name, default)


def _from_file() -> dict[str, Any]:
    named = os.environ.get("WEBHUNTER_SETTINGS")
    path = Path(named).expanduser() if named else home() / "settings.toml"
    if not named and not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an unreadable folder
        return {}
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the settings in {path} as UTF-8 TOML: {error}") from None
    settings = {}
    for key, value in written.items():
        name = key.lower().replace("-", "_")
        if name not in NAMES:
            nearest = difflib.get_close_matches(name, NAMES, n=1)
            advice = f"did you mean {nearest[0]!r}?" if nearest else f"the settings are {', '.join(NAMES)}"
            raise UsageError(f"{path} has an unknown setting {key!r}; {advice}")
        if name in settings:
            raise UsageError(f"{path} sets {name!r} twice")
        settings[name] = value
    return settings
