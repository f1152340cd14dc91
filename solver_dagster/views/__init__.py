"""The facts that each page shows, worked out once. The command line and the UI print them."""
