"""Judging a solution without trusting it, in any language.

`judge.py` is the front door. `rounds.py` decides which build runs on which cases, `case_runner.py`
takes one build through them, `execution.py` starts the process, and `grading.py` says which
answers are right. `exam/` and `generation/` make the inputs, and `search.py` more that follow from
what the solution did with those.
"""
