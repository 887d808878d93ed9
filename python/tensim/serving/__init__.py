"""Language models as they are served: paged caches, windows, experts and the choice of the next token."""
