"""PyTorch models: the `tt` backend of torch.compile, and saved programs."""
