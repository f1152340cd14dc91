"""Python. It needs no tool but the packages that this product depends on."""
