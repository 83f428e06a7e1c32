"""Pages that have been read, on disk: their text, their links, and searches over both. No network and no Redis."""
