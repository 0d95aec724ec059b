"""What the transmitter methods learn from: measures of distortion for `auto`, and raw samples for the paper."""
