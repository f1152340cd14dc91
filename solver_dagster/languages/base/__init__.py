"""What Python, C++ and Java share. Each of them supplies only the classes in `parts.py`.

In these languages the model writes a plain snippet and nothing else. The product puts an opening
above it and tests below it (`module.py`), so the gates have no tests of a model's to distrust.
"""
