"""How a URL can end. Every URL that a job meets is counted under exactly one of these names."""

from enum import StrEnum


class Outcome(StrEnum):
    """The URL's turn came."""

    FETCHED = "fetched"
    UNCHANGED = "unchanged"
    REDIRECTED = "redirected"
    NOINDEX = "noindex"
    NOT_FOUND = "not-found"
    FORBIDDEN = "forbidden"
    CLIENT_ERROR = "client-error"
    SERVER_ERROR = "server-error"
    THROTTLED = "throttled"
    REDIRECT_LOOP = "redirect-loop"
    BAD_REDIRECT = "bad-redirect"
    UNKNOWN_HOST = "unknown-host"
    CONNECTION_FAILED = "connection-failed"
    PROXY_FAILED = "proxy-failed"
    TLS_FAILED = "tls-failed"
    TIMED_OUT = "timed-out"
    TRUNCATED = "truncated"
    TOO_LARGE = "too-large"
    TOO_NESTED = "too-nested"
    TOO_MANY_LINKS = "too-many-links"
    UNWANTED_CONTENT = "unwanted-content"
    UNREADABLE = "unreadable"
    REGEX_TIMED_OUT = "regex-timed-out"
    KILLED_WORKERS = "killed-workers"
    ROBOTS_DISALLOWED = "robots-disallowed"
    ROBOTS_UNREADABLE = "robots-unreadable"
    PRIVATE_ADDRESS = "private-address"
    HOST_UNAVAILABLE = "host-unavailable"
    BLOCKED = "blocked"


class Skip(StrEnum):
    """The URL was never queued, or the job ended first."""

    OUT_OF_SCOPE = "out-of-scope"
    EXCLUDED = "excluded"
    NOT_HTTP = "not-http"
    MALFORMED = "malformed"
    UNWANTED_TYPE = "unwanted-type"
    NOFOLLOW = "nofollow"
    TRAP = "trap"
    PRUNED = "pruned"
    TOO_DEEP = "too-deep"
    UNVISITED = "unvisited"


NEVER_REQUESTED = frozenset(
    {
        *Skip,
        Outcome.ROBOTS_DISALLOWED,
        Outcome.ROBOTS_UNREADABLE,
        Outcome.PRIVATE_ADDRESS,
        Outcome.HOST_UNAVAILABLE,
        Outcome.BLOCKED,
    }
)
WORTH_RETRYING = frozenset(
    {
        Outcome.SERVER_ERROR,
        Outcome.THROTTLED,
        Outcome.CONNECTION_FAILED,
        Outcome.PROXY_FAILED,
        Outcome.TIMED_OUT,
        Outcome.TRUNCATED,
    }
)


def outcome_of(status: int) -> Outcome:
    if 200 <= status < 300:
        return Outcome.FETCHED
    if status in (301, 302, 303, 307, 308):
        return Outcome.REDIRECTED
    if status in (404, 410):
        return Outcome.NOT_FOUND
    if status in (401, 403):
        return Outcome.FORBIDDEN
    if status == 407:
        return Outcome.PROXY_FAILED
    if status == 408:
        return Outcome.TIMED_OUT
    if status in (429, 503):
        return Outcome.THROTTLED
    return Outcome.SERVER_ERROR if status >= 500 else Outcome.CLIENT_ERROR
