"""Runs one solver on one problem under the contest's rules, for score.py."""

from __future__ import annotations

import contextlib
import gzip
import json
import math
import os
import shutil
import signal
import subprocess
import threading
import time
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

# A solver's start-up and exit are not held against it.
GRACE_SECONDS = 1
# The contest starts an entry's clock once it has read the problem. That moment
# cannot be seen from outside, so an entry gets the time of a slow JSON reader.
READ_BYTES_PER_SECOND = 5e6
# A run is stopped after this multiple of its limit, and these seconds more.
PATIENCE_FACTOR = 1.5
PATIENCE_SECONDS = 10
# From SIGTERM to SIGKILL, and for an answer to --version.
PROMPT_SECONDS = 2


@dataclass
class Attempt:
    seconds: float
    # Why it earns nothing; empty if the plan is valid and on time.
    fault: str = ""
    cost: int | None = None
    forbidden: int = 0
    # From the summary, which only our solver writes.
    bound: int | None = None
    gap: float | None = None
    history: list[tuple[float, int]] = field(default_factory=list)


@dataclass
class Finished:
    status: int
    seconds: float
    output: list[str]
    log: list[str]

    def value(self, key: str) -> str:
        """From a `key: value` line of the output; empty if there is none."""
        found = (line for line in self.output if line.startswith(f"{key}: "))
        return next(found, "").partition(": ")[2]

    def complaint(self) -> str:
        errors = [line for line in self.log if "error" in line]
        return (errors or self.log[-1:] or [""])[0]


def lines_of(path: Path) -> list[str]:
    text = os.fsdecode(path.read_bytes())
    return [line for line in text.splitlines() if line.strip()]


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends the process and whatever it started."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(PROMPT_SECONDS)


def run(command: list[str], output: Path, patience: float = math.inf) -> Finished:
    log = output.with_suffix(".log")
    with output.open("wb") as stdout, log.open("wb") as stderr:
        began = time.monotonic()
        # A shell also runs scripts without #!, and says why others cannot run.
        process = subprocess.Popen(
            ["sh", "-c", 'exec "$@"', "sh", *command],
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    # `wait` with a timeout would poll, and so blur the time.
    timer = threading.Timer(min(patience, threading.TIMEOUT_MAX), stop, [process])
    timer.daemon = True
    try:
        timer.start()
        status = process.wait()
        seconds = time.monotonic() - began
    finally:
        timer.cancel()
        stop(process)
    status = 128 - status if status < 0 else status
    return Finished(status, seconds, lines_of(output), lines_of(log))


@dataclass
class Entry:
    solver: str
    solver_flags: list[str]
    evaluator: str
    rule_flags: list[str]
    scratch: Path

    @cached_property
    def is_ours(self) -> bool:
        answer = run([self.solver, "--version"], self.scratch / "plan", PROMPT_SECONDS)
        return any("(shardlens)" in line for line in answer.output)

    def attempt(self, problem: str, limit: str) -> Attempt:
        plan, summary = self.scratch / "plan", self.scratch / "summary"
        summary.unlink(missing_ok=True)
        given = problem if self.is_ours else self._unzipped(problem)
        own_flags = ["--quiet", "--json", str(summary)] if self.is_ours else []
        allowed = self._allowed_seconds(given, float(limit))
        patience = PATIENCE_FACTOR * allowed + PATIENCE_SECONDS
        solved = run(
            [self.solver, given, limit, *own_flags, *self.solver_flags], plan, patience
        )

        attempt = Attempt(solved.seconds)
        if solved.seconds >= patience:
            attempt.fault = f"stopped: far past the limit of {limit} s"
        elif solved.status != 0:
            attempt.fault = f"solver exited with {solved.status}: {solved.complaint()}"
        else:
            self._evaluate(problem, plan, attempt)
        if not attempt.fault and solved.seconds > allowed + GRACE_SECONDS:
            attempt.fault = f"late: the limit is {limit} s"
        if summary.exists():
            read_summary(summary, attempt)
        return attempt

    def _unzipped(self, problem: str) -> str:
        """A file that cannot be unzipped is the solver's to refuse."""
        if problem.endswith(".gz"):
            plain = self.scratch / "problem.json"
            with contextlib.suppress(OSError, EOFError, zlib.error):
                with gzip.open(problem) as source, plain.open("wb") as target:
                    shutil.copyfileobj(source, target)
                return str(plain)
        return problem

    def _allowed_seconds(self, problem: str, limit: float) -> float:
        size = os.path.getsize(problem) if os.path.isfile(problem) else 0
        reading = size / READ_BYTES_PER_SECOND
        # Our own limit covers the reading, unless that alone takes longer.
        return max(limit, reading) if self.is_ours else limit + reading

    def _evaluate(self, problem: str, plan: Path, attempt: Attempt) -> None:
        judged = run(
            [self.evaluator, problem, str(plan), *self.rule_flags],
            self.scratch / "verdict",
        )
        if judged.status == 0:
            with contextlib.suppress(ValueError):
                attempt.cost = int(judged.value("cost"))
                attempt.forbidden = int(judged.value("forbidden_terms"))
        else:
            attempt.fault = (
                judged.value("reason") or judged.complaint() or "the evaluator failed"
            )


def read_summary(path: Path, attempt: Attempt) -> None:
    summary = json.loads(path.read_bytes())
    if summary["lower_bound"] is not None:
        attempt.bound = int(summary["lower_bound"])
    attempt.gap = summary["gap"]
    attempt.history = [
        (point["seconds"], int(point["cost"]))
        for point in summary["history"]
        if point["cost"] is not None
    ]
