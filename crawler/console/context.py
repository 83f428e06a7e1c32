"""What the handlers share."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from crawler.client import Client
from crawler.console.intake import Intake
from crawler.console.routing import Routes
from crawler.corpus.searcher import Searcher

routes = Routes()


@dataclass
class Context:
    client: Client
    intake: Intake
    flower_url: str
    searchers: dict[tuple[str, int], Searcher] = field(default_factory=dict)
    """By name and inode. An open one has its graph in memory."""


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Shared = Annotated[Context, Depends(_context)]
