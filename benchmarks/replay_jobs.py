"""Replays recorded jobs under `shardlens.place` and three usual policies.

Prints modelled mean completion times, then how long one large batch takes to
place. docs/place.md has the data's sources and the assumptions.
"""

import argparse
import collections
import csv
import dataclasses
import functools
import math
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import shardlens

Job = dict[str, Any]
# From each host's free devices and how many are still needed, the host to use next.
Policy = Callable[[Sequence[int], int], int]

HOST_DEVICES = 4
# Assumed, in bytes/s: PCIe, and 10 Gbit/s for each host.
DEVICE_LINK = 8e9
HOST_LINK = 1.25e9
# Assumed: each tier above the racks has half the bandwidth of the one below.
OVERSUBSCRIPTION = 2
# Assumed: a rack's switch aggregates two hosts' links' worth.
AGGREGATION = 2 * HOST_LINK
# The sizes that were measured on the fewest hosts.
SIZES = (1, 2, 4, 6, 8, 12, 16, 24, 32, 48)


def make_cluster(
    racks: Sequence[int], pods: Sequence[int] = (), aggregation: float = 0
) -> shardlens.Cluster:
    """Hosts of four devices, by rack and by pod."""
    link = HOST_LINK / HOST_DEVICES
    tiers = [
        shardlens.Tier(HOST_DEVICES, DEVICE_LINK, 0),
        shardlens.Tier(max(racks), link, 0, aggregation_bandwidth=aggregation),
        shardlens.Tier(max(pods or [len(racks)]), link / OVERSUBSCRIPTION, 0),
        shardlens.Tier(len(pods) or 1, link / OVERSUBSCRIPTION**2, 0),
    ]
    # Placement takes no figure from the device.
    return shardlens.Cluster(shardlens.Device(1, 1, 1), tiers, racks=racks, pods=pods)


@functools.cache
def alone_seconds(**option: float) -> float:
    """A step on the fewest hosts of one empty rack, as the jobs were measured."""
    job = {"name": "alone", "steps": 1, "options": [option]}
    return shardlens.place([job], make_cluster([16])).total_seconds


class Records:
    """The Pollux workloads and step times, and the Lingjun topology."""

    def __init__(self, folder: Path) -> None:
        def read(name: str) -> list[dict[str, str]]:
            with open(folder / name, newline="") as file:
                return list(csv.DictReader(file))

        self.workloads = collections.defaultdict(list)
        for row in read("pollux_workloads.csv"):
            self.workloads[row["workload"]].append(row)

        self._measured = collections.defaultdict(list)
        for row in read("pollux_placements.csv") + read("pollux_scalability.csv"):
            counts = [int(digit) for digit in row.get("placement", "")]
            devices = sum(counts) or int(row["num_replicas"])
            if (len(counts) or int(row["num_nodes"])) == -(-devices // HOST_DEVICES):
                figures = [row[key] for key in ("local_bsz", "step_time", "sync_time")]
                self._measured[row["application"], devices].append(figures)

        hosts = collections.Counter(
            (row["pod"], row["rack"]) for row in read("lingjun_topology.csv")
        )
        self.racks = [hosts[rack] for rack in sorted(hosts)]
        self.pods = list(collections.Counter(pod for pod, _ in sorted(hosts)).values())
        self._option = functools.cache(self._measure_option)

    def _measure_option(self, kind: str, batch: int, devices: int) -> dict[str, float]:
        """Its bytes are those that take the measured synchronisation time."""
        table = np.array(self._measured[kind, devices], dtype=float)
        local, step, sync = table[table[:, 0].argsort()].T
        passes = math.ceil(batch / devices / local[-1])
        size = batch / devices / passes
        byte = {"devices": devices, "compute_seconds": 0, "all_reduce_bytes": 1}
        rate = 1 / alone_seconds(**byte) if devices > 1 else 0
        return {
            "devices": devices,
            "compute_seconds": passes * float(np.interp(size, local, step - sync)),
            "all_reduce_bytes": rate * float(np.interp(size, local, sync)),
        }

    def jobs(self, workload: str, any_size: bool = False) -> list[Job]:
        """Each at the size that it asked for, or with every size as an option."""
        return [
            {
                "name": row["name"],
                "arrival": float(row["time"]),
                "steps": int(row["iterations"]),
                "options": [
                    self._option(row["application"], int(row["batch_size"]), size)
                    for size in (SIZES if any_size else [int(row["num_replicas"])])
                    if (row["application"], size) in self._measured
                ],
            }
            for row in self.workloads[workload]
        ]


def first_fit(free: Sequence[int], needed: int) -> int:
    """The first host that holds the rest of the job, or else the first with room."""
    hosts = [host for host, count in enumerate(free) if count > 0]
    return next((host for host in hosts if free[host] >= needed), hosts[0])


def best_fit(free: Sequence[int], needed: int) -> int:
    """The fullest host that holds the rest of the job, or else the emptiest."""
    fitting = [count for count in free if count >= needed]
    return free.index(min(fitting) if fitting else max(free))


def least_loaded(free: Sequence[int], needed: int) -> int:
    """The emptiest host."""
    return free.index(max(free))


POLICIES: dict[str, Policy] = {
    "first-fit": first_fit,
    "best-fit": best_fit,
    "least-loaded": least_loaded,
}


def start_by_policy(jobs: list[Job], hosts: int, policy: Policy) -> None:
    """Gives devices to the jobs that fit, each in its turn."""
    taken = {device for job in jobs for device in job.get("devices", ())}
    spare = [
        [d for d in range(h * HOST_DEVICES, (h + 1) * HOST_DEVICES) if d not in taken]
        for h in range(hosts)
    ]
    free = [len(devices) for devices in spare]
    for job in sorted(jobs, key=lambda job: job["turn"]):
        size = job["options"][0]["devices"]
        if job.get("devices") or size > sum(free):
            continue
        job["devices"] = []
        while needed := size - len(job["devices"]):
            host = policy(free, needed)
            job["devices"] += spare[host][:needed]
            del spare[host][:needed]
            free[host] = len(spare[host])


def replay(
    jobs: Sequence[Job],
    cluster: shardlens.Cluster,
    policy: Policy | None,
    in_arrival_order: bool = False,
) -> float:
    """The mean time from arrival to completion. A started job never moves.

    Without a policy, `place` decides. A policy takes waiting jobs in the order
    that `place` would, so that only the choice of hosts differs, unless told not to.
    """
    future = [dict(job) for job in sorted(jobs, key=lambda job: -job["arrival"])]
    for job in future:
        option = job["options"][0]
        device_seconds = job["steps"] * option["devices"] * alone_seconds(**option)
        job["turn"] = job["arrival"] if in_arrival_order else device_seconds
    present: list[Job] = []
    now, spans = 0.0, []
    while future or present:
        while future and future[-1]["arrival"] <= now:
            present.append(future.pop())
        if policy and not all(job.get("devices") for job in present):
            start_by_policy(present, cluster.hosts, policy)
        running = []
        placement = shardlens.place(present, cluster)
        for job, placed in zip(present, placement.jobs, strict=True):
            job["devices"] = placed.devices
            if placed.step_seconds is not None:
                running.append((job, placed.step_seconds))
        events = [now + job["steps"] * step for job, step in running]
        then = min(events + [job["arrival"] for job in future[-1:]])
        for (job, step), end in zip(running, events, strict=True):
            job["steps"] = (end - then) / step
            if end <= then:
                spans.append(then - job["arrival"])
                present.remove(job)
        now = then
    return statistics.fmean(spans)


def compare(
    title: str, workloads: Sequence[Sequence[Job]], cluster: shardlens.Cluster
) -> None:
    """Prints the means, and the least and most that `place` takes over the best."""
    ours = np.array([replay(jobs, cluster, None) for jobs in workloads])
    queues = max(job["arrival"] for job in workloads[0]) > 0
    for in_arrival_order in [False, True] if queues else [False]:
        theirs = np.array(
            [
                [replay(jobs, cluster, policy, in_arrival_order) for jobs in workloads]
                for policy in POLICIES.values()
            ]
        )
        excess = ours / theirs.min(axis=0) - 1
        print(
            f"{'  others in order of arrival' if in_arrival_order else title:34}"
            + "".join(f"{means.mean():14,.0f}" for means in [ours, *theirs])
            + f"   {excess.min():+.1%} to {excess.max():+.1%}",
            flush=True,
        )


def time_batch(records: Records) -> None:
    """Places one workload at once on the whole topology."""
    cluster = make_cluster(records.racks, records.pods, AGGREGATION)
    scattered = np.random.default_rng(1).permutation(cluster.devices)
    half_busy = dataclasses.replace(cluster, busy=sorted(scattered.tolist()[::2]))
    for state, machine in (("empty", cluster), ("half busy", half_busy)):
        for any_size in (False, True):
            jobs = records.jobs(next(iter(records.workloads)), any_size)
            start, cpu_start = time.perf_counter(), time.process_time()
            placement = shardlens.place(jobs, machine)
            print(
                f"{len(jobs)} jobs of {'any size' if any_size else 'fixed size'} on"
                f" {machine.hosts} hosts, {state}: {time.perf_counter() - start:.2f} s"
                f" ({time.process_time() - cpu_start:.2f} s of CPU), within"
                f" {1 - placement.lower_bound_seconds / placement.total_seconds:.2%}"
                " of the bound"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with pollux_*.csv and the topology")
    parser.add_argument("--timing-only", action="store_true")
    arguments = parser.parse_args()
    records = Records(arguments.folder)
    time_batch(records)
    if arguments.timing_only:
        return

    arriving = [records.jobs(workload) for workload in records.workloads]
    at_once = [[{**job, "arrival": 0} for job in jobs] for jobs in arriving]
    heading = "".join(f"{name:>14}" for name in ["place", *POLICIES])
    print(f"\n{'Modelled mean completion, seconds':34}{heading}   by workload")
    for suffix, aggregation in (("", 0), (", aggregation", AGGREGATION)):
        small = make_cluster([4] * 4, aggregation=aggregation)
        large = make_cluster(records.racks, records.pods, aggregation)
        compare(f"{small.hosts} hosts{suffix}", arriving, small)
        compare(f"{large.hosts} hosts, at once{suffix}", at_once, large)


if __name__ == "__main__":
    main()
