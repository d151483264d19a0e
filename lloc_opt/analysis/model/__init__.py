"""The one model of the observer: its fit, its intervals, and the tests that rest on it."""
