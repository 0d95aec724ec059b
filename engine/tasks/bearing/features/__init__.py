"""What the bearing methods learn from: one row of numbers for each window."""
