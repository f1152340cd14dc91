"""The languages that solutions are written in.

`language.py` says what each has to supply, and `registry.py` gives the one that the settings name.
"""
