"""Problems as the product understands them, and where they come from."""
