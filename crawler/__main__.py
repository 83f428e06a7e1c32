"""`python -m crawler` is `webhunter`."""

from crawler.cli import main

main()
