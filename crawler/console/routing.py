"""Routes whose bodies and answers are the library's own types. FastAPI knows only pydantic's, so msgspec stands in."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import APIRouter, Depends, Request, Response

from crawler.errors import UsageError

Handler = TypeVar("Handler", bound=Callable[..., Any])
_REFERENCE = "#/components/schemas/{name}"
_encode = msgspec.json.Encoder(enc_hook=str).encode


class Refusal(msgspec.Struct):
    error: str
    field: str | None = None
    """The option at fault, where that is known."""


class Routes:
    def __init__(self) -> None:
        self.router = APIRouter(prefix="/api")
        self.schemas: dict[str, Any] = {}

    def add(self, method: str, path: str, tag: str, status: int = 200) -> Callable[[Handler], Handler]:
        """A handler's parameter named `body` is read from the request's JSON."""

        def register(handler: Handler) -> Handler:
            signature = inspect.signature(handler)
            parameters, answer = dict(signature.parameters), signature.return_annotation
            extra = {}
            if body := parameters.get("body"):
                extra["requestBody"] = {"required": True, "content": self.content(body.annotation)}
                parameters["body"] = body.replace(annotation=Annotated[Any, Depends(_reader_of(body.annotation))])

            @wraps(handler)
            def endpoint(**arguments: Any) -> Response:
                result = handler(**arguments)
                return (
                    result if answer is Response else Response(_encode(result), status, media_type="application/json")
                )

            endpoint.__dict__["__signature__"] = inspect.Signature(list(parameters.values()))
            responses: dict[int | str, Any] = {
                status: {"description": "A file"} if answer is Response else {"content": self.content(answer)},
                "4XX": {"description": "Refused, with the cause", "content": self.content(Refusal)},
            }
            self.router.add_api_route(
                path,
                endpoint,
                methods=[method],
                status_code=status,
                tags=[tag],
                operation_id=handler.__name__,
                response_model=None,
                response_class=Response,
                responses=responses,
                openapi_extra=extra,
            )
            return handler

        return register

    def content(self, kind: Any) -> dict[str, Any]:
        (schema,), named = msgspec.json.schema_components(
            [kind], schema_hook=lambda _: {"type": "string"}, ref_template=_REFERENCE
        )
        self.schemas |= named
        return {"application/json": {"schema": schema}}


def _reader_of(kind: Any) -> Callable[[Request], Any]:
    async def read(request: Request) -> Any:
        try:
            return msgspec.json.decode(await request.body(), type=kind, strict=False)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise UsageError(f"bad request body: {str(error).replace('`', '')}") from None

    return read
