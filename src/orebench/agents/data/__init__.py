"""From demonstrations and play to the arrays that learners draw from. Nothing here needs PyTorch."""
