import numpy as np
from numpy.typing import NDArray

VERSION: str
FORBIDDEN_COST: int

class Problem:
    def name(self) -> str: ...
    def usage_limit(self) -> int | None: ...
    def node_count(self) -> int: ...
    def edge_count(self) -> int: ...
    def interval(self, node: int, /) -> tuple[int, int]: ...
    def costs(self, node: int, /) -> NDArray[np.int64]: ...
    def usages(self, node: int, /) -> NDArray[np.int64]: ...
    def edge_nodes(self, edge: int, /) -> list[int]: ...
    def edge_costs(self, edge: int, /) -> NDArray[np.int64]: ...

class ProblemBuilder:
    def set_name(self, name: str, /) -> None: ...
    def set_usage_limit(self, limit: int | None, /) -> None: ...
    def add_node(
        self,
        begin: int,
        end: int,
        costs: NDArray[np.int64],
        usages: NDArray[np.int64],
        /,
    ) -> None: ...
    def add_edge(self, nodes: list[int], costs: NDArray[np.int64], /) -> None: ...
    def build(self) -> Problem: ...

class Choice:
    def __init__(self, node: int, strategy: int, /) -> None: ...

class Rules:
    pins: list[Choice]
    forbids: list[Choice]
    usage_limit: int | None
    usage_limit_factor: float | None
    strict: bool
    overbudget_cost: int | None

class Options:
    time_limit: float
    work_limit: float | None
    gap: float
    threads: int
    seed: int
    start: list[int] | None
    rules: Rules
    disable: list[str]

class Progress:
    seconds: float
    cost: int | None
    lower_bound: int

class MemoryPrice:
    time: int
    price: float

class Result:
    plan: list[int]
    cost: int
    peak_usage: int
    forbidden_terms: int
    lower_bound: int
    usage_limit: int | None
    explanation: str
    warnings: list[str]
    seconds: float
    work: float
    history: list[Progress]
    memory_prices: list[MemoryPrice]
    def status(self) -> str: ...
    def stop_reason(self) -> str: ...
    def has_plan(self) -> bool: ...
    def downgrade(self) -> None: ...

class Run:
    def __init__(self, problem: Problem, options: Options, /) -> None: ...
    def stop(self) -> None: ...
    def done(self) -> bool: ...
    def take_progress(self) -> list[Progress]: ...
    def result(self) -> Result: ...

class Evaluation:
    node_cost: int
    edge_cost: int
    peak_usage: int
    peak_time: int | None
    usage_limit: int | None
    forbidden_terms: int
    first_forbidden_term: str
    violation: str

def technique_names() -> list[str]: ...
def evaluate(problem: Problem, plan: list[int], rules: Rules, /) -> Evaluation: ...
def read(path: bytes, /) -> Problem: ...
def read_plan(path: bytes, /) -> list[int]: ...
def write(problem: Problem, path: bytes, /) -> None: ...
def write_mps(problem: Problem, rules: Rules, path: bytes, /) -> None: ...
def report_result(
    problem: Problem, rules: Rules, result: Result, cost_unit: float, /
) -> str: ...
def report_plan(
    problem: Problem, rules: Rules, plan: list[int], cost_unit: float, /
) -> str: ...
