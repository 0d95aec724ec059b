"""What the user is working on, apart from any window."""
