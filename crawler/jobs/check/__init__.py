"""Check: a site's dead links, with the places that hold them."""
