"""Java, behind the seam in `languages/language.py`."""
