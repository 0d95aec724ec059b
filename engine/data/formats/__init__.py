"""One reader per recording format. Each turns a file into channels and notes."""
