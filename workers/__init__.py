"""The Celery side of Web Hunter: the app, its one task, and the processes that run it."""
