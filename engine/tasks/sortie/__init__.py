"""The day's sortie rate from operating indicators, with an interval."""
