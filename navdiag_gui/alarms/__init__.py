"""Alarms in the window: the bar, the sound, the panel, the full log and the disk budget."""
