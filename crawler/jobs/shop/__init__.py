"""Asks many shops for one product. Workers read pages; the keeper decides what each shop is asked next."""
