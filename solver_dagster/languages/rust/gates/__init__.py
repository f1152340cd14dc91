"""Format, tests, Clippy, coverage and Sonar."""
