"""The tables of scripts/benchmark.py. Each is a function that yields its header and then its rows."""
