"""Triplets in free order: list the orders that three bounds of rising cost do not rule out."""
