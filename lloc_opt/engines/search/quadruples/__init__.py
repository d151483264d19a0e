"""Quadruples in free order: fill the order from both ends, and solve the gaps of the orders that survive."""
