"""What the sortie methods make of the encoder's features: `warp` reshapes them, and `structure` groups them."""
