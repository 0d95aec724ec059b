"""The Signals tab: look at any recording or table."""
