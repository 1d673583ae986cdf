"""Solves a named problem, draws its curve, pins a group of nodes, asks why, and
compares the plans.

The problem is a stack of feed-forward layers on eight devices. Its times come from
a rough model. It is saved as mlp.json for the programs, beside curve.html.
"""

import shardlens

LAYERS = 6
DEVICES = 8
TOKENS = 65536
WIDTH = 4096
FLOPS_PER_NS = 400_000
LINK_BYTES_PER_NS = 50

ACTIVATION_BYTES = 2 * TOKENS * WIDTH
WEIGHT_BYTES = 2 * WIDTH * 4 * WIDTH
# With its gradient, its master copy and the optimiser's two moments.
STATE_BYTES = 8 * WEIGHT_BYTES
COMPUTE_NS = 3 * TOKENS * WEIGHT_BYTES // DEVICES // FLOPS_PER_NS

# How the activations lie under each strategy, the bytes that it sends in a step, and
# the bytes that it holds.
STRATEGIES = {
    "replicated": ("batch", 2 * WEIGHT_BYTES, STATE_BYTES),
    "sharded": ("batch", 3 * WEIGHT_BYTES, STATE_BYTES // DEVICES + WEIGHT_BYTES),
    "tensor": ("feature", 2 * ACTIVATION_BYTES, STATE_BYTES // DEVICES),
}


def build_problem() -> shardlens.Problem:
    names = [f"layers.{i}.{part}" for i in range(LAYERS) for part in ("up", "down")]
    layouts, sent, held = zip(*STRATEGIES.values(), strict=True)
    all_to_all_ns = ACTIVATION_BYTES // DEVICES // LINK_BYTES_PER_NS
    resharding = [[all_to_all_ns * (a != b) for b in layouts] for a in layouts]
    return shardlens.Problem(
        intervals=[(0, 1)] * len(names),
        costs=[[COMPUTE_NS + size // LINK_BYTES_PER_NS for size in sent]] * len(names),
        usages=[held] * len(names),
        edges=[(i, i + 1) for i in range(len(names) - 1)],
        edge_costs=[resharding] * (len(names) - 1),
        usage_limit="8GiB",
        name="mlp",
        names=names,
        strategy_names=[list(STRATEGIES)] * len(names),
        units={"cost": "ns", "usage": "bytes"},
    )


def milliseconds(cost: float | None) -> str:
    return "no plan" if cost is None else f"{cost / 1e6:.1f} ms"


def show(changes: list[shardlens.Change]) -> None:
    for change in changes:
        print(f"  {change.name}: {change.before_name} -> {change.after_name}")


def main() -> None:
    problem = build_problem()
    shardlens.write(problem, "mlp.json")
    best = shardlens.solve(problem)
    assert best.plan is not None, best.explanation
    print(f"Within 8 GiB, a step takes {milliseconds(best.cost)}.")

    print("What does memory buy?")
    curve = shardlens.curve(problem)
    for point in curve.points:
        print(
            f"  {(point.usage_limit or 0) / 2**30:4.1f} GiB: {milliseconds(point.cost)}"
        )
    with open("curve.html", "w", encoding="utf-8") as page:
        page.write(curve.html_report())

    pinned = shardlens.solve(problem, pins={"layers.*.up": ["sharded", "tensor"]})
    assert pinned.plan is not None, pinned.explanation
    print(f"With no `up` replicated, it takes {milliseconds(pinned.cost)}.")

    answer = shardlens.why(problem, best.plan, "layers.2.down=tensor")
    print(f"Why not layers.2.down=tensor? It adds {milliseconds(answer.cost_change)}:")
    show(answer.changes)

    difference = shardlens.diff(problem, best.plan, pinned.plan)
    print(f"The pins add {milliseconds(difference.cost_change)}:")
    show(difference.changes)


if __name__ == "__main__":
    main()
