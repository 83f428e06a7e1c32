"""One JSON object a line, on standard error, for the long-running processes."""

import json
import logging
import re
from datetime import UTC, datetime

_LOGIN_IN_URL = re.compile(r"(\w://)[^/@\s\"]*@")
_PASSWORD_PARAMETER = re.compile(r"(password=)[^&\s\"\\]*")
_logger = logging.getLogger("webhunter")


class _JsonLines(logging.Formatter):
    def __init__(self, process: str) -> None:
        super().__init__()
        self._process = process

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": self._process,
            "pid": record.process,
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return _PASSWORD_PARAMETER.sub(r"\1***", _LOGIN_IN_URL.sub(r"\1***@", json.dumps(line, default=str)))


def configure(process: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines(process))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    _logger.setLevel(logging.INFO)
    # These quote what they send and receive, which may be a login.
    for talkative in ("urllib3", "apprise"):
        logging.getLogger(talkative).setLevel(logging.CRITICAL)


def info(event: str, **fields: object) -> None:
    _logger.info(event, extra={"fields": fields})


def warning(event: str, **fields: object) -> None:
    _logger.warning(event, extra={"fields": fields})


def exception(event: str, **fields: object) -> None:
    _logger.exception(event, extra={"fields": fields})


class Outage:
    """Logs a lasting trouble once, and its end once."""

    def __init__(self) -> None:
        self._trouble = ""

    def began(self, error: Exception) -> None:
        trouble = str(error)
        if trouble[:20] != self._trouble[:20]:
            warning(trouble)
        self._trouble = trouble

    def ended(self) -> None:
        if self._trouble:
            info("Redis is usable again")
        self._trouble = ""
