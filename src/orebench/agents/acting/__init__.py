"""Playing with a network, in training and in evaluation."""
