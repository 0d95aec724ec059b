"""From verdicts to what an operator acts on: states, events and incidents."""
