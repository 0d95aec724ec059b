"""Network faults from logs of counters and alarms."""
