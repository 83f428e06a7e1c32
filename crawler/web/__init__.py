"""The web without Redis: URLs, HTTP, robots.txt and reading a page."""
