"""What every layer stands on: declared settings, stored parts, safe files, threads and the text of numbers."""
