"""The Celery settings that the coordinator, the workers and Flower share."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery

SHIFT_TASK = "webhunter.shift"
SHIFT_QUEUE = "webhunter-shifts"
# Losing a shift is harmless, but a stale one would only take a slot.
SHIFT_EXPIRES_SECONDS = 10


def celery_app(redis_url: str) -> Celery:
    app = Celery("webhunter", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=_broker_url(redis_url),
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 3, "health_check_interval": 5},
        task_default_queue=SHIFT_QUEUE,
        task_acks_late=True,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        worker_send_task_events=True,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app


def _broker_url(redis_url: str) -> str:
    """Celery spells a socket's URL differently, and checks no certificate unless told to."""
    parts = urlsplit(redis_url)
    options = dict(parse_qsl(parts.query))
    scheme, path = parts.scheme, parts.path
    if scheme == "unix":
        scheme, options["virtual_host"] = "redis+socket", options.pop("db", "0")
    elif "db" in options:
        path = "/" + options.pop("db")
    if scheme == "rediss":
        options.setdefault("ssl_cert_reqs", "required")
    login = f":{options.pop('password')}@" if "password" in options else ""
    return f"{scheme}://{login}{parts.netloc}{path}" + (f"?{urlencode(options)}" if options else "")
