"""The default network method, which starts in `method`. The paper's methods share its `classifier`."""
