"""What the Vessel tab has beyond any other tab of recordings."""
