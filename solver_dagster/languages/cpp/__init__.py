"""Everything that is particular to C++. `language.py` puts the parts together."""
