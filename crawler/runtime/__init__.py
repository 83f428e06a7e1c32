"""The processes: the worker's shift, the coordinator, and the embedded stack that runs them for one command."""
