"""Triplets in free order: one tree over all orders at once."""
