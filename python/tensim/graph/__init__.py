"""Builds TTIR. The PyTorch and ONNX importers share it, so each op's shapes and types are worked out once."""
