"""The question with a margin: a row holds only by a given share of the length of the line."""
