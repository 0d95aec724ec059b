"""What the tasks' simulators share: endless sources, and the writing of examples."""
