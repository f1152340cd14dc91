"""What the solutions and their tests need. The solver wrote these files."""
