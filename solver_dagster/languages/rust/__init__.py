"""Everything that is particular to Rust. `language.py` puts the parts together."""
