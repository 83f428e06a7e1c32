"""Every error that Web Hunter raises on purpose. Each message is one line that names the cause."""


class WebHunterError(Exception):
    pass


class UsageError(WebHunterError, ValueError):
    """The caller asked for something that cannot be done: a bad seed, option or id."""


class QueryError(UsageError):
    pass


class ClusterError(WebHunterError):
    """Redis, the coordinator or the workers are missing or unusable."""


class RedisUnavailableError(ClusterError):
    """Redis is away or full. Waiting may cure it."""


class RedisFullError(RedisUnavailableError):
    """Redis is out of memory or disk. Work is paused until there is room."""


class JobFailedError(WebHunterError):
    """Not one page could be read, or the output could not be written."""
