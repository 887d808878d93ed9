"""StableHLO, and the PJRT plugin as JAX and torch_xla find it."""
