"""The web console: a JSON API over the Python API, and a page that uses it."""
