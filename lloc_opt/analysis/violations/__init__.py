"""The least-violation placement: its ranges, and how it varies with other answers."""
