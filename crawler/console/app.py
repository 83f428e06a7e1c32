"""The console as one ASGI application."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from crawler import __version__
from crawler.client import Client
from crawler.console.context import Context, routes
from crawler.console.guard import Guard
from crawler.console.intake import Intake
from crawler.errors import UsageError, WebHunterError
from crawler.jobs import KINDS, part_of

_STATIC = Path(__file__).with_name("static")


def console(client: Client, token: str, hosts: Sequence[str], allow_private: bool, flower_url: str) -> ASGIApp:
    for module in ("jobs_api", "library_api"):
        import_module(f"crawler.console.{module}")
    for kind in KINDS:
        routes.content(part_of(kind, "request").result_type)
    # The usual documentation pages load their scripts from a CDN. The console has its own.
    app = FastAPI(
        title="Web Hunter", version=__version__, openapi_url="/api/openapi.json", docs_url=None, redoc_url=None
    )
    app.state.context = Context(client, Intake(client.home, allow_private), flower_url)
    app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_api_route("/", lambda: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    for error in (WebHunterError, RequestValidationError, HTTPException):
        app.add_exception_handler(error, _refuse)

    described = app.openapi()
    described["components"] = {
        "schemas": routes.schemas,
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    described["security"] = [{"token": []}]
    return Guard(app, token, hosts)


def _refuse(request: Request, error: Exception) -> JSONResponse:
    message, field = str(error), getattr(error, "field", None)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, field = 400, str(first["loc"][-1])
        message = f"bad {field}: {first['msg'].lower()}"
    elif isinstance(error, UsageError):
        status = 404 if field is None and message.startswith("there is no") and request.path_params else 400
    else:
        status = 503
    return JSONResponse({"error": message.encode(errors="replace").decode(), "field": field}, status)
