"""Numbers that need no model: combs of fault frequencies, vibration levels, and the test for a tachometer."""
