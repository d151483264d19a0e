"""Branch and cut over 0/1 variables, with bounds that integers confirm."""
