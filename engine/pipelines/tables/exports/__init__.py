"""From what a monitoring system exports to one log, with a row for each reading. It starts in `opening`."""
