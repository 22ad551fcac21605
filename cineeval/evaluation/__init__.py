"""Evaluating one video. `job` is the whole of it; `prepare`, `ask` and `conclude` are its three steps."""
