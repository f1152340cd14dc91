"""Rust's gates, from the contract to Sonar. `gates.py` offers them to the verifier."""
