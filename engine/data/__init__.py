"""Recordings, tables and examples: every input comes in through here."""
