"""CartPole and Enduro, simulated by Gymnasium and ale-py, with our seeds, variants and demonstrators."""
