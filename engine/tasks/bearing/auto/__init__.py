"""The default bearing method: a forest where the machine is familiar, and envelope evidence everywhere."""
