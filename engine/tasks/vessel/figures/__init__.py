"""Pictures of the evidence, of the inside of a model, and of its accuracy under interference."""
