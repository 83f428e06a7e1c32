"""The kinds of job. Each is a package with a `request` module for its callers and a `reader` module for workers."""
