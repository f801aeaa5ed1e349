"""Ways to train a network. Each gives the trainer a batch of named losses whenever it asks."""
