"""The default vessel method: the similarity of tonal lines and of timbre to stored passages."""
