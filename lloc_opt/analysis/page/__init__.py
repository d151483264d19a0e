"""The report: its verdicts in words, its page and its table."""
