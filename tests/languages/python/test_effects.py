import pytest

from solver_dagster.languages.python.effects import find_forbidden, find_unlisted


@pytest.mark.parametrize(
    "source",
    [
        "import os.path",
        "from io import FileIO as Text",
        "def f(): return io.open('x')",
        "def f(open): return open\ndef g(): return open('x')",
        "class A:\n    open = open",
        "def f(open=open): return open",
        "def f(): return [open for open in [open]]",
        "def f(open):\n    def g():\n        global open\n        return open",
        "__import__('os')",
        "import time\ntime.sleep(9)",
    ],
)
def test_plain_effects_are_forbidden(source):
    assert find_forbidden(source)


@pytest.mark.parametrize(
    "source",
    [
        "eval('1')",
        "random._os.system('x')",
        "statistics.sys.modules",
        "modules['os']",
        "alias = random\nalias._os",
        "import json as j\nj.codecs",
        "import json.tool",
        "def f():\n    import json\n    return json.codecs",
        "from sys import *",
        "from operator import *\nattrgetter('x')",
        "from typing import sys as s",
        "operator.attrgetter('x')",
        "getattr(f, 'x')",
        "(lambda: 0).__globals__",
        "(x for x in ()).gi_frame",
        "__builtins__['x']",
        "match f:\n    case object(__globals__=found): pass",
        "if False:\n    eval = 1\neval('1')",
        "eval = 1\ndel eval\neval('1')",
        "import logging",
        "from sortedcontainers import SortedList",
        "SortedList()",
    ],
)
def test_roundabout_ways_are_not_published(source):
    assert find_unlisted(source)


@pytest.mark.parametrize(
    "source",
    [
        "def f(open, path, input):\n    return open + len(path) + input",
        "def f(string):\n    return string.lower() + string",
        "def f(string): return string[0]\ndef g(): return string.digits",
        "import collections, heapq as h\nh.heappush(collections.deque(), sys.maxsize)",
        "from bisect import bisect\nbisect([], 1)",
        "from typing import *\nfrom collections import *\nCounter(List)",
        "from queue import PriorityQueue\nPriorityQueue()",
        "re.compile('a').match('a')",
        "class A:\n    def __init__(self):\n        super().__init__()\n        self.open = 1",
        "ListNode.__lt__ = lambda a, b: a.val < b.val",
        "from dataclasses import dataclass\n@dataclass\nclass A:\n    x: int",
        "def path(): return 1\ndef f(): return path()",
    ],
)
def test_usual_solutions_are_harmless(source):
    assert find_forbidden(source) + find_unlisted(source) == []
