"""How often each measurement is right. `python -m bench.accuracy` runs the lot."""
