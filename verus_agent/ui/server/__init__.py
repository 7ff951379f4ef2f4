"""Serves the page: the launcher, the guards, sign-in and history. The handlers reach it through `runtime`."""
