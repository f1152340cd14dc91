"""Calls a solution on each line of `cases`, as `languages/driver.py` describes. Never published.

A thread or a signal handler could not interrupt one long operation, such as a huge power. So the
kernel keeps the time limits: SIGPROF ends a case that takes too long, and SIGVTALRM a whole run.
"""

# ruff: noqa: PTH110, PTH123 (pathlib would slow every start)
import sys

# In these two versions, recursion through the built-in `functools.cache` ends after some thousand
# calls, whatever the recursion limit. LeetCode's versions go on, as does the one written in Python.
if (3, 12) <= sys.version_info < (3, 14):
    sys.modules["_functools"] = None  # type: ignore[assignment]

import gc
import io
import json
import marshal
import os
import resource
import signal
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

_CASE_TIME, _TOTAL_TIME, _MEMORY, _ASLEEP, _RAISED = 70, 71, 72, 73, 101
_KEPT_CHARACTERS = 8192
_COLLECT_AFTER_MICROSECONDS = 20_000
_TICK_MICROSECONDS, _MOST_TICKS_ASLEEP = 100_000, 20


class _Prints(io.TextIOBase):
    """Keeps the start of what is printed, if the run's folder has a file for it."""

    def __init__(self) -> None:
        self.room = _KEPT_CHARACTERS if os.path.exists("prints") else 0

    def write(self, text: str) -> int:
        if self.room > 0:
            with open("prints", "a", encoding="utf-8", errors="replace") as file:
                self.room -= file.write(text[: self.room])
        return len(text)


class _Meter:
    def __init__(self, case: int, total: int, memory: int) -> None:
        self._case, self._left, self._memory = case, total, memory
        self._started = self.solving = 0

    def start(self) -> None:
        timer = signal.ITIMER_PROF if self._case <= self._left else signal.ITIMER_VIRTUAL
        signal.setitimer(timer, max(min(self._case, self._left), 1) / 1e6)
        self._started = _now()

    def timed(self, call: Callable[[], Any]) -> Any:
        started = _now()
        result = call()
        self.solving = _now() - started
        return result

    def stop(self) -> tuple[int, int]:
        """The microseconds since the start and the peak of memory, if both are within limits."""
        spent = _now() - self._started
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        self._left -= spent
        if peak > self._memory:
            os._exit(_MEMORY)
        if spent > self._case or self._left < 0:
            os._exit(_CASE_TIME if spent > self._case else _TOTAL_TIME)
        return spent, peak


def _end_when_asleep() -> None:
    """A solution that waits, as on an empty `queue.Queue`, uses no CPU time that could run out.

    Waiting for a busy processor is no voluntary switch, so load cannot trip this.
    """
    asleep = switches = used = 0

    def tick(*_: object) -> None:
        nonlocal asleep, switches, used
        switched, now = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw, _now()
        asleep += switched > switches and now - used < _TICK_MICROSECONDS / 100
        switches, used = switched, now
        if asleep == _MOST_TICKS_ASLEEP:
            os._exit(_ASLEEP)

    signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, _TICK_MICROSECONDS / 1e6, _TICK_MICROSECONDS / 1e6)


def main() -> NoReturn:
    mode, *numbers = sys.argv[1:]
    if mode == "calibrate":
        print(sorted(_fixed_task() for _ in range(5))[2], flush=True)
        os._exit(0)
    case, total, memory, answers = map(int, numbers)
    sys.stdout = sys.stderr = prints = _Prints()
    try:
        _run(case, total, memory, answers if mode == "answer" else 0, bool(prints.room))
    except MemoryError:
        os._exit(_MEMORY)
    except BaseException as error:
        os.write(2, _described(error).encode(errors="replace"))
        os._exit(_RAISED)
    os._exit(0)


def _run(case: int, total: int, memory: int, answers: int, may_print: bool) -> None:
    from . import leetcode
    from .calls import Caller

    with open("program", "rb") as program:
        code, owner, interface, counters = marshal.load(program)
    hits, reached = [0] * counters, set[tuple[int, ...]]()
    module = sys.modules["solution"] = ModuleType("solution")
    names = vars(module)
    names |= {name: value for name, value in vars(leetcode).items() if name[0] != "_"}
    names |= {"_judge_hits": hits, **({} if may_print else {"print": lambda *_, **__: None})}
    with open("cases", "rb") as cases, open("results", "wb", buffering=0) as results:
        # A table that is built when the solution loads is paid for once, and by no case.
        loading = _Meter(max(case, total), max(case, total), memory)
        loading.start()
        _end_when_asleep()
        exec(code, names)
        loading.stop()
        gc.freeze()
        caller, meter = Caller(names[owner], **interface), _Meter(case, total, memory)
        for number, line in enumerate(cases):
            meter.start()
            answer = caller.answer(json.loads(line), meter.timed)
            written = json.dumps(answer if number < answers else None, separators=(",", ":"))
            spent, peak = meter.stop()
            reached.add(path := tuple(hits))
            hits[:] = [0] * counters
            results.write(f"{spent} {meter.solving} {peak} {hash(path)} {written}\n".encode())
            if spent > _COLLECT_AFTER_MICROSECONDS:
                gc.collect()  # A cached inner function refers to itself, and so outlives its call.
    with open("reached", "a") as file:
        file.writelines(
            f"{at}\n" for at, runs in enumerate(zip(*reached, strict=True)) if any(runs)
        )


def _described(error: BaseException) -> str:
    """In words that go on from "the solution"."""
    from .calls import BadAnswer

    if isinstance(error, BadAnswer):
        return str(error)
    place, trace = "", error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == "solution.py":
            place = f" at solution.py:{trace.tb_lineno}"
        trace = trace.tb_next
    return f"raised {type(error).__name__}{place}: {str(error)[:1000]}".removesuffix(": ")


def _fixed_task() -> int:
    """Hashing, sorting and a dynamic programme, of a size that takes as long as Rust's task."""
    started, values, counts = _now(), [1], dict[int, int]()
    for _ in range(10_500):
        values.append(values[-1] * 48_271 % 2_147_483_647)
    for value in values:
        counts[value % 5_000] = counts.get(value % 5_000, 0) + 1
    values.sort()
    for step in range(1, 5):
        for at in range(step, len(values)):
            values[at] = (values[at] + values[at - step]) % 1_000_000_007
    return _now() - started


def _now() -> int:
    """The process's clock would move only at each tick while a timer is set."""
    return time.thread_time_ns() // 1000
