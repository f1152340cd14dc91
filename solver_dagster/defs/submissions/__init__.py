"""A person's solution, through the gates."""
