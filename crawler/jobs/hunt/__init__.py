"""The hunt: find the pages that match a query, in as few requests as possible."""
