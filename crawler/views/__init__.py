"""Results as text, for the command line and for the console's downloads. Each kind of job has a module here."""
