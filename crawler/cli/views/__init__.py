"""How each kind of job prints its results. Kept apart from the commands, which --help must import quickly."""
