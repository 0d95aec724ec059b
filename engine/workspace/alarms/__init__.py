"""What happens to an alarm once it is raised: its log, what people do about it, and its export."""
