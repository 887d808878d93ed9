"""One module for each family of models. The catalogue finds them."""
