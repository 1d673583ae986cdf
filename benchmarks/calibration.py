"""The errors of calibration on real logs and on published training steps.

Usage: python benchmarks/calibration.py ../shared/cluster
"""

import argparse
import csv
import dataclasses
import statistics
from collections.abc import Sequence
from pathlib import Path

from transformer_tasks import Layout, Transformer, step_tasks

import shardlens

Row = dict[str, str]
# Rows that share an efficiency, and the preset that stands for their devices.
FAMILIES = {
    "h100-96gb-500w": ("h100-96gb-500w", "h100-sxm:64"),
    "h100-sxm": ("h100-sxm", "h100-sxm:64"),
    "a100-40": ("a100", "a100-80:16"),
    "a100-80": ("a100", "a100-80:16"),
    "tpu-v6e": ("tpu-v6e", "tpu-v6e:32"),
}


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def held_out_errors(log: Path, collective: str, first: int) -> list[float]:
    """Fits every third size from `first`, and prices the others by the fitted file."""
    tests = [
        test._replace(rows=[row for row in test.rows if row.bytes > 0])
        for test in shardlens.read_nccl_log(log, collective=collective, host_size=8)
        if test.collective != "sendrecv"
    ]
    device = "h100-sxm" if log.name.startswith("h100") else "a100-40"
    start = shardlens.read_cluster(device, hosts=tests[0].hosts)
    given = [test._replace(rows=test.rows[first::3]) for test in tests]
    fitted = shardlens.calibrate(given, cluster=start).cluster
    errors = []
    for test, known in zip(tests, given, strict=True):
        mesh = [test.hosts, 8 // test.devices_per_host, test.devices_per_host]
        for row in set(test.rows) - set(known.rows):
            seconds = fitted.collective_seconds(
                test.collective, row.bytes, mesh=mesh, axes=[0, 2]
            )
            errors.append(abs(seconds * 1e6 / row.out_of_place_us - 1))
    return errors


def print_logs(folder: Path) -> None:
    logs = {r["file"]: r["collective"] for r in read_rows(folder / "expected_rows.csv")}
    print("Mean error, given every third size from the first, second and third")
    pooled: list[list[float]] = [[], [], []]
    for name, collective in logs.items():
        collective = collective.replace("sendrecv", "all_reduce")
        errors = [held_out_errors(folder / name, collective, k) for k in range(3)]
        print(f"{name:42}", *(f"{statistics.mean(e):6.1%}" for e in errors))
        pooled = [old + new for old, new in zip(pooled, errors, strict=True)]
    print(f"{'all':42}", *(f"{statistics.mean(e):6.1%}" for e in pooled))


def published_tasks(row: Row, flops: float) -> dict[str, object]:
    model = Transformer(
        layers=int(row["layers"]),
        hidden=int(row["hidden"]),
        ffn=int(row["ffn"]),
        vocabulary=int(row["vocab"] or 0),
        batch=int(row["global_batch"]),
        sequence=int(row["seq"]),
        kv_share=int(row["kv_heads"]) / int(row["heads"]),
        gated=row["mlp"] == "gated",
    )
    layout = Layout(
        int(row["replicate"]),
        int(row["fsdp"]),
        int(row["tp"]),
        int(row["grad_accum"]),
        recompute=row["recompute"] == "full",
    )
    return step_tasks(model, layout, flops)


def step_errors(row: Row, others: Sequence[Row]) -> tuple[float, float, float]:
    """By the datasheet, by one constant for FLOPs, and by calibration on `others`."""
    start = shardlens.read_cluster(FAMILIES[row["device"]][1])
    flops = start.device.flops
    steps = [(published_tasks(r, flops), float(r["step_s"])) for r in others]
    fitted = shardlens.calibrate(cluster=start, steps=steps).cluster

    def seconds(cluster: shardlens.Cluster) -> float:
        if row["host_network_gbit"]:
            rate = float(row["host_network_gbit"]) * 1e9 / 8 / cluster.tiers[0].size
            network = dataclasses.replace(cluster.tiers[1], bandwidth=rate)
            cluster = dataclasses.replace(cluster, tiers=[cluster.tiers[0], network])
        cluster = cluster.resize(int(row["devices"]))
        return shardlens.simulate(published_tasks(row, flops), cluster).total_ns / 1e9

    share = "derived_fraction_of_peak"
    constant = statistics.geometric_mean(float(r[share]) for r in others)
    measured = float(row["step_s"])
    return (
        seconds(start) / measured - 1,
        float(row[share]) / constant - 1,
        seconds(fitted) / measured - 1,
    )


def print_steps(rows: Sequence[Row]) -> None:
    print("\nError on each step: datasheet, FLOPs over a constant, calibrated")
    table = []
    for row in rows:
        family = FAMILIES[row["device"]][0]
        others = [r for r in rows if r != row and FAMILIES[r["device"]][0] == family]
        table.append(step_errors(row, others))
        name = f"{row['id']} {row['model']} on {row['devices']} {row['device']}"
        print(f"{name:42}", *(f"{error:+6.0%}" for error in table[-1]))
    columns = [[abs(error) for error in column] for column in zip(*table, strict=True)]
    print(f"{'median':42}", *(f"{statistics.median(c):6.1%}" for c in columns))
    print(f"{'worst':42}", *(f"{max(c):6.1%}" for c in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has nccl/ and published_steps.csv")
    folder = parser.parse_args().folder
    print_logs(folder / "nccl")
    print_steps(read_rows(folder / "published_steps.csv"))


if __name__ == "__main__":
    main()
