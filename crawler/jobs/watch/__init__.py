"""`watch`: compares pages with their last good state."""
