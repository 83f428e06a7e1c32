"""What is stored. docs/index.md describes the tables."""

import os
import re
from pathlib import Path

from crawler import settings
from crawler.errors import UsageError
from crawler.stores import Format

Location = str | os.PathLike[str]

LINK_TABLES = """
CREATE TABLE state (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE urls (id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, spelling TEXT, found_on INTEGER);
CREATE TABLE folders (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, folder INTEGER NOT NULL, is_index INTEGER NOT NULL, is_html INTEGER NOT NULL,
    up INTEGER NOT NULL, same_as INTEGER NOT NULL, digest INTEGER NOT NULL, title TEXT NOT NULL);
CREATE TABLE redirects (id INTEGER PRIMARY KEY, target INTEGER NOT NULL);
CREATE TABLE links (id INTEGER PRIMARY KEY, targets BLOB NOT NULL, anchors BLOB NOT NULL);
CREATE TABLE graph (kind TEXT, block INTEGER, counts BLOB NOT NULL, targets BLOB NOT NULL, PRIMARY KEY (kind, block));
CREATE TABLE arrays (name TEXT PRIMARY KEY, data BLOB NOT NULL)
"""
_TOKENS = "tokenize = \"ascii tokenchars '_'\""
_TEXT_TABLES = f"""
CREATE TABLE texts (id INTEGER PRIMARY KEY, text BLOB NOT NULL);
CREATE VIRTUAL TABLE body USING fts5(text, content = '', {_TOKENS});
CREATE VIRTUAL TABLE labels USING fts5(title, headings, anchors, {_TOKENS});
INSERT INTO body (body, rank) VALUES ('automerge', 16);
CREATE TABLE anchors (target INTEGER, text TEXT, uses INTEGER NOT NULL, PRIMARY KEY (target, text)) WITHOUT ROWID;
CREATE TABLE relabel (id INTEGER PRIMARY KEY);
CREATE TRIGGER new_anchor AFTER INSERT ON anchors BEGIN
    INSERT INTO relabel SELECT id FROM pages WHERE id = new.target ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER unused_anchor AFTER UPDATE ON anchors WHEN new.uses <= 0 BEGIN
    DELETE FROM anchors WHERE target = new.target AND text = new.text;
    INSERT INTO relabel VALUES (new.target) ON CONFLICT DO NOTHING;
END;
CREATE TABLE visits (id INTEGER PRIMARY KEY, validators TEXT NOT NULL, version INTEGER NOT NULL, in_rut NOT NULL);
CREATE TABLE changes (id INTEGER PRIMARY KEY, job TEXT NOT NULL, change TEXT NOT NULL, title TEXT NOT NULL);
CREATE TABLE words (length INTEGER, word TEXT, pages INTEGER NOT NULL, PRIMARY KEY (length, word)) WITHOUT ROWID;
CREATE TABLE common_words (word TEXT PRIMARY KEY, pages BLOB NOT NULL, scores BLOB NOT NULL)
"""
INDEX = Format("index", 1, f"{LINK_TABLES}; {_TEXT_TABLES}")


def indexes_folder(home: Location | None = None) -> Path:
    return (Path(home) if home else settings.home()) / "indexes"


def index_path(db: Location | None = None, home: Location | None = None) -> Path:
    if db is None:
        return indexes_folder(home) / "default.sqlite"
    if not re.fullmatch(r"[^\0]+", os.fspath(db)):
        raise UsageError("db must be the name of a file")
    return Path(os.path.expanduser(db)).resolve()  # noqa: PTH111 - Path.expanduser raises on an unknown user
