"""The learned method of "Towards robust and domain agnostic reinforcement learning competitions"."""
