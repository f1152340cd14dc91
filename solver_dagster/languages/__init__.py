"""The languages that solutions are written in.

`language.py` says what each has to supply, `base/` supplies most of it for all but Rust, and
`registry.py` finds a language by its name or its suffix.
"""
