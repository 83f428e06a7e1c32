import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from crawler import search
from crawler.web.urls import target_of


class Indexed:
    """An index file of the test's own, filled on the shared cluster."""

    def __init__(self, client, db):
        self.client, self.db = client, db

    def crawl(self, *seeds, **options):
        seeds = [getattr(seed, "url", seed) for seed in seeds]
        run = self.client.index(seeds, db=self.db, **{"delay": 0, "per_host": 8} | options)
        changes = {target_of(page.url): page.change for page in run}
        outcomes = {target_of(page.url): page.outcome for page in self.client.pages(run.id)}
        return SimpleNamespace(changes=changes, outcomes=outcomes, status=run.status)

    def search(self, query, **options):
        return search(query, self.db, **{"limit": 1000} | options)

    def ranked(self, query, **options):
        return [target_of(hit.url) for hit in self.search(query, **options)]

    def found(self, query, **options):
        return sorted(self.ranked(query, **options))

    def rows(self, query):
        with closing(sqlite3.connect(self.db)) as database:
            return database.execute(query).fetchall()


@pytest.fixture
def indexed(client, tmp_path):
    return Indexed(client, tmp_path / "an index.sqlite")
