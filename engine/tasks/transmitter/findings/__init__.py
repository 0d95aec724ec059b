"""What a capture shows: the instrument, and the evidence for a verdict."""
