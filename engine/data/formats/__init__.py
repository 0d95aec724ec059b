"""One reader for each format of recordings. Each turns a file into signals and notes."""
