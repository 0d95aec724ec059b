"""The default sortie method, which starts in `method`. The paper's methods share its `regressor`."""
