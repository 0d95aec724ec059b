"""The data panel and the pages of a task whose input is a table: a log, or indicators to forecast from."""
