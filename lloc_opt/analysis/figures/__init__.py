"""Figures, which know nothing of how their numbers were found."""
