"""Thin wrappers of HiGHS, PySAT and Pyomo."""
