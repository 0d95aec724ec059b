"""The workspace's log of contacts: every passage that was heard, in files or live, and who it was."""
