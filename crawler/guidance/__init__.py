"""Queries, strategies and link scoring: no network and no Redis."""
