"""Instances and results: what every other part of the package shares."""
