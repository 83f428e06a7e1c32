"""Ways of asking a site where things are: its sitemaps, feeds, llms.txt, search page and published search index."""
