"""Watching a signal or a log as it arrives."""
