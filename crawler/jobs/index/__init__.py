"""`index`: crawls into one SQLite file, which `crawler.corpus` searches."""
