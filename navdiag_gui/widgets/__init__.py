"""Controls that several tabs use."""
