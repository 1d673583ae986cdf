"""Solves a named problem, draws its curve, pins a group of nodes, asks why, and
compares the plans.

The problem is a stack of feed-forward layers on eight devices. Its times come from
a rough model. It is saved as mlp.json for the programs, beside curve.html.
"""

import shardlens

DEVICES = 8
TOKENS = 65536
WIDTH = 4096
# Each layer's hidden width.
HIDDEN = [6144, 11008, 14336, 16384]
FLOPS_PER_NS = 400_000
LINK_BYTES_PER_NS = 50

ACTIVATION_BYTES = 2 * TOKENS * WIDTH
# How the activations lie over the devices under each strategy.
LAYOUTS = {"replicated": "batch", "sharded": "batch", "tensor": "feature"}


def costs_and_usages(hidden: int) -> tuple[list[int], list[int]]:
    """Of one matrix product, for each of `LAYOUTS`."""
    weight = 2 * WIDTH * hidden
    # With its gradient, its master copy and the optimiser's two moments.
    state = 8 * weight
    compute = 3 * TOKENS * weight // DEVICES // FLOPS_PER_NS
    sent = [2 * weight, 3 * weight, 2 * ACTIVATION_BYTES]
    held = [state, state // DEVICES + weight, state // DEVICES]
    return [compute + size // LINK_BYTES_PER_NS for size in sent], held


def build_problem() -> shardlens.Problem:
    products = {
        f"layers.{layer}.{part}": costs_and_usages(hidden)
        for layer, hidden in enumerate(HIDDEN)
        for part in ("up", "down")
    }
    count = len(products)
    all_to_all = ACTIVATION_BYTES // DEVICES // LINK_BYTES_PER_NS
    layouts = LAYOUTS.values()
    resharding = [[all_to_all * (a != b) for b in layouts] for a in layouts]
    return shardlens.Problem(
        intervals=[(0, 1)] * count,
        costs=[costs for costs, _ in products.values()],
        usages=[usages for _, usages in products.values()],
        edges=[(node, node + 1) for node in range(count - 1)],
        edge_costs=[resharding] * (count - 1),
        usage_limit="4GiB",
        name="mlp",
        names=products,
        strategy_names=[LAYOUTS] * count,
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
    print(f"Within 4 GiB, a step takes {milliseconds(best.cost)}.")

    print("What does memory buy?")
    curve = shardlens.curve(problem)
    for point in curve.points:
        print(
            f"  {(point.usage_limit or 0) / 2**30:4.1f} GiB: {milliseconds(point.cost)}"
        )
    with open("curve.html", "w", encoding="utf-8") as page:
        page.write(curve.html_report())

    pinned = shardlens.solve(problem, pins={"layers.3.*": "tensor"})
    assert pinned.plan is not None, pinned.explanation
    print(f"With layers.3.*=tensor, it takes {milliseconds(pinned.cost)}.")

    wish = "layers.2.up=replicated"
    answer = shardlens.why(problem, best.plan, wish)
    print(f"Why not {wish}? It adds {milliseconds(answer.cost_change)}:")
    show(answer.changes)

    difference = shardlens.diff(problem, best.plan, pinned.plan)
    print(f"The pins add {milliseconds(difference.cost_change)}:")
    show(difference.changes)


if __name__ == "__main__":
    main()
