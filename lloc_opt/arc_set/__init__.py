"""Minimum feedback arc sets: order the nodes of a weighted digraph so that little weight points backward."""
