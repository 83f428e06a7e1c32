"""Mirror: a copy of a site that works from disk."""
