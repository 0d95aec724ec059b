"""What a diagnosed log shows: its incidents, and the rows that are worth labelling next."""
