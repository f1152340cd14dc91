"""Runs an exam inside the sandbox, with the standard library alone. The product never imports it.

It reads `exam.py`, `second.py` and `request.json`, and writes `loaded.json` and, for each batch of
jobs, `<batch>.jsonl` with one line a job.

A forked worker does the jobs. The kernel ends a worker that overruns, wherever it is stuck and
whatever it catches, and a new one goes on with the next job.
"""

import gc
import json
import os
import random
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

FUNCTIONS = ("reference", "valid", "generate", "check", "fast")
LOAD_CPU_SECONDS = 5
LOAD_WALL_SECONDS = 45
TICK_SECONDS = 0.1
MAX_TICKS_ASLEEP = 10
MAX_HANGS = 3
SMALL_BYTES = 1000
LONG_SECONDS = 0.3
ANSWER_BYTES = 8 << 20  # Well below what a driver writes for one input, and for one run.
MEMORY_BYTES = 1 << 30  # Below the sandbox's limit, so that one greedy job fails alone.

Record = dict[str, Any]
exam = sys.modules["exam"] = ModuleType("exam")
second = sys.modules["second"] = ModuleType("second")  # Empty unless there are two exams.
generated: set[str] = set()
allowed: Record = {}  # The batch that a worker does. It counts down what the batch may use.


class TooCostly(BaseException):
    """Not an `Exception`, which an exam may catch."""


encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


@contextmanager
def limited(seconds: float, timer: int = signal.ITIMER_PROF) -> Iterator[None]:
    signal.setitimer(timer, seconds)
    try:
        yield
    finally:
        signal.setitimer(timer, 0)


@contextmanager
def affordable(function: str, steps: int | None = None, seconds: float = 60) -> Iterator[None]:
    """Raises `TooCostly` after so many lines of Python, which are the same on any machine, or when
    the function has used up its seconds."""
    left, started = steps or 0, time.thread_time()
    seconds = min(seconds, allowed[f"{function}_seconds"], 0.6 * allowed["job_seconds"])

    def count(*_: object) -> Any:
        nonlocal left
        left -= 1
        if left < 0:
            raise TooCostly
        return count

    try:
        with limited(max(seconds, 0.001), signal.ITIMER_VIRTUAL):
            sys.settrace(None if steps is None else count)
            yield
    finally:
        sys.settrace(None)
        allowed["total_steps"] -= (steps or 0) - left
        allowed[f"{function}_seconds"] -= time.thread_time() - started


def interrupt(*_: object) -> None:
    raise TooCostly


def describe(error: BaseException) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    places = [(at.f_code.co_name, line) for at, line in frames if at.f_globals is vars(exam)]
    where = " in `{}`, line {}".format(*places[-1]) if places else ""
    return f"{type(error).__name__}{where}: {error}"[:300]


def is_valid(line: str, record: Record) -> None:
    record["valid"] = bool(exam.valid(*json.loads(line)))
    if record["valid"] and hasattr(second, "valid"):
        with suppress(Exception):  # A `valid` that breaks has ruled nothing out.
            record["valid"] = bool(second.valid(*json.loads(line)))


def answer(line: str, record: Record) -> None:
    """Every call gets its own copy of the arguments, since exams change them."""
    record["expected"] = json.loads(encode(exam.reference(*json.loads(line))))
    if hasattr(exam, "check") and allowed["with_check"]:
        record["accepted"] = accepts(line, record["expected"])


def accepts(line: str, got: Any) -> bool:
    return bool(exam.check(json.loads(line), json.loads(encode(got))))


def answer_fast(line: str, record: Record) -> None:
    """Its failure is not the input's. After one, this worker asks it no more."""
    if getattr(exam, "fast", exam.reference) is exam.reference and "expected" in record:
        return
    spare = allowed["fast_spare_seconds"]
    has_time = spare is not None and allowed["fast_seconds"] > spare
    if not hasattr(exam, "fast") or not (allowed["fast_bytes"] > 0 or has_time):
        return
    try:
        with affordable("fast"):
            record["fast"] = json.loads(encode(exam.fast(*json.loads(line))))
    except TooCostly:
        record["fast_error"] = "it took too long"
    except Exception as error:
        record["fast_error"] = describe(error)
    allowed["fast_bytes"] -= len(line)
    if "fast_error" in record:
        give_up_on_fast()


def give_up_on_fast() -> None:
    allowed.update(fast_bytes=0, fast_spare_seconds=None)


def can_afford_more() -> bool:
    return bool(allowed["total_steps"] > 0 and allowed["reference_seconds"] > 0)


def answer_if_cheap(line: str, record: Record) -> None:
    if can_afford_more():
        found: Record = {}
        with suppress(TooCostly, MemoryError), affordable("reference", allowed["job_steps"]):
            answer(line, found)
            record.update(found)


def answer_long(line: str, record: Record, spare: float) -> None:
    """After an input that was too much for `reference`, it gets only far shorter ones."""
    if len(line) <= allowed["long_bytes"] and allowed["long_seconds"] > spare:
        found: Record = {}
        with suppress(TooCostly, Exception), affordable("long", seconds=LONG_SECONDS):
            answer(line, found)
            record.update(found)
        if "expected" not in record:
            allowed["long_bytes"] = len(line) // 4


def try_small(job: Record, record: Record) -> None:
    if can_afford_more():
        is_valid(job["line"], record)
    if record.get("valid"):
        answer_if_cheap(job["line"], record)
    if "expected" in record:
        answer_fast(job["line"], record)


def try_large(job: Record, record: Record) -> None:
    """`reference` gets no second large input after one that was too much for it."""
    line = job["line"]
    if job.get("is_valid"):
        record["valid"] = True
    else:
        is_valid(line, record)
    if not record["valid"]:
        return
    if len(line) > SMALL_BYTES and allowed["long_bytes"] is not None:
        answer_long(line, record, 0 if job.get("is_valid") else allowed["long_spare_seconds"])
    else:
        with suppress(Exception):
            answer_if_cheap(line, record)
        if "expected" not in record and len(line) > SMALL_BYTES:
            allowed["total_steps"] = 0
    if "expected" not in record:
        answer_fast(line, record)
    if "fast" in record and hasattr(exam, "check") and allowed["with_check"]:
        record["accepted"] = False
        with suppress(Exception, TooCostly), affordable("fast"):
            record["accepted"] = accepts(line, record["fast"])
        if not record["accepted"]:
            give_up_on_fast()


def check(job: Record, record: Record) -> None:
    """`gave_up`: it also accepts the spoiled answers, all of them or, with `any`, one."""
    record["accepted"] = bool(exam.check(json.loads(job["line"]), job["got"]))
    if record["accepted"] and job.get("spoiled"):
        verdicts = (accepts_quietly(job["line"], spoiled) for spoiled in job["spoiled"])
        record["gave_up"] = (any if job["any"] else all)(verdicts)


def accepts_quietly(line: str, got: Any) -> bool:
    with suppress(Exception):
        return accepts(line, got)
    return False


def generate(job: Record, record: Record) -> None:
    random.seed(f"shared {job['seed']}")
    line = encode(exam.generate(random.Random(job["seed"]), job["kind"]))
    if line in generated:
        record["repeated"] = True
        return
    generated.add(line)
    record["line"] = line
    is_valid(line, record)
    if record["valid"] and job["kind"] != "max":
        started = time.thread_time()
        answer(line, record)
        record["seconds"] = time.thread_time() - started
        answer_fast(line, record)


TASKS: dict[str, Callable[[Record, Record], None]] = {
    "generate": generate,
    "valid": lambda job, record: is_valid(job["line"], record),
    "answer": lambda job, record: answer(job["line"], record),
    "check": check,
    "small": try_small,
    "large": try_large,
}


def written(record: Record) -> str:
    """Without an answer that a solution could not hand back, since that would blame a right one."""
    if len(text := encode(record)) - len(record.get("line", "")) <= ANSWER_BYTES:
        return text
    rest = {name: value for name, value in record.items() if name not in ("expected", "fast")}
    return encode(rest | {"error": f"its answer is larger than {ANSWER_BYTES >> 20} MB"})


def work(batch: Record, start: int, seconds_left: float, results: Path) -> None:
    allowed.update(batch)
    signal.signal(signal.SIGVTALRM, interrupt)
    resource.setrlimit(resource.RLIMIT_DATA, (batch["memory_bytes"], MEMORY_BYTES))
    with results.open("a") as file:
        for job in batch["jobs"][start:]:
            if time.process_time() > seconds_left or file.tell() > batch["total_bytes"]:
                return
            record: Record = {}
            with limited(batch["job_seconds"]):
                try:
                    TASKS[batch["task"]](job, record)
                except BaseException as error:
                    record["error"] = describe(error)
            print(written(record), file=file, flush=True)


def is_asleep(process: int) -> bool:
    """Waiting for a busy processor is not sleep, so load cannot trip this."""
    try:
        threads = Path(f"/proc/{process}/task").iterdir()
        return all("\nState:\tS" in (thread / "status").read_text() for thread in threads)
    except OSError:  # One of its threads has just ended.
        return False


def wait_for(worker: int) -> tuple[int, float]:
    """Its exit code and its CPU seconds."""
    ticks_asleep = 0
    while not (ended := os.wait4(worker, os.WNOHANG))[0]:
        if signal.sigtimedwait([signal.SIGCHLD], TICK_SECONDS) is None:
            ticks_asleep += is_asleep(worker)
        if ticks_asleep >= MAX_TICKS_ASLEEP:
            os.kill(worker, signal.SIGKILL)
    _, status, usage = ended
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime


def supervise(batch: Record, results: Path) -> None:
    results.touch()
    seconds_left = batch["total_seconds"]
    endings = {
        -signal.SIGPROF: f"it took more than {batch['job_seconds']:g} s",
        -signal.SIGKILL: "it slept or waited",
    }
    for _ in range(batch["max_hangs"] or MAX_HANGS):
        start = results.read_bytes().count(b"\n")
        if (worker := os.fork()) == 0:
            try:
                work(batch, start, seconds_left, results)
                results.with_suffix(".done").touch()
            finally:
                os._exit(0)
        code, seconds = wait_for(worker)
        if results.with_suffix(".done").exists():
            return
        with results.open("a") as file:
            print(encode({"error": endings.get(code, "Python died"), "hung": True}), file=file)
        # A hang counts against MAX_HANGS, and leaves the other jobs their time.
        seconds_left -= max(seconds - batch["job_seconds"], 0)


def load() -> Record:
    random.seed(0)
    try:
        with limited(LOAD_CPU_SECONDS), limited(LOAD_WALL_SECONDS, signal.ITIMER_REAL):
            for module in (exam, second):
                name = f"{module.__name__}.py"
                exec(compile(Path(name).read_text("utf-8"), name, "exec"), vars(module))
    except BaseException as error:
        return {"error": describe(error)}
    return {"functions": [name for name in FUNCTIONS if callable(getattr(exam, name, None))]}


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # Kept for `sigtimedwait`.
    gc.set_threshold(100_000)  # By default, a list of lists is walked many times as it is read.
    sys.setrecursionlimit(250_000)
    sys.set_int_max_str_digits(0)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    folder = Path.cwd()
    batches = json.loads((folder / "request.json").read_bytes())
    loaded = load()
    (folder / "loaded.json").write_text(encode(loaded))
    if "error" not in loaded:
        for name, batch in batches.items():
            supervise(batch, folder / f"{name}.jsonl")


if __name__ == "__main__":
    main()
