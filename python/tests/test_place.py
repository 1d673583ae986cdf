import json
from pathlib import Path

import numpy as np
import pytest
import replay_jobs

import shardlens

EXAMPLE = Path(__file__).parents[2] / "examples" / "jobs.json"


def job(name, devices, steps=1, seconds=1, size=0, **more):
    option = {"devices": devices, "compute_seconds": seconds, "all_reduce_bytes": size}
    return {"name": name, "steps": steps, "options": [option], **more}


def test_takes_a_file_its_contents_or_its_list():
    contents = json.loads(EXAMPLE.read_text())
    placement = shardlens.place(EXAMPLE, "h100:3")
    assert placement == shardlens.place(contents, "h100:3")
    assert placement == shardlens.place(iter(contents["jobs"]), "h100:3")
    assert [len(placed.devices) for placed in placement.jobs] == [12, 10, 2, 0]
    assert placement.jobs[3].waiting
    assert placement.jobs[3].step_seconds is None


def test_takes_numpy_values():
    jobs = [job("a", np.int64(2), seconds=np.float32(0.5)), job("b", 6)]
    jobs[1]["devices"] = np.arange(6)
    placed = shardlens.place(jobs, "h100").jobs[0]
    assert (placed.devices, placed.step_seconds) == ([6, 7], 0.5)


@pytest.mark.parametrize("steps", [-1, "many", None])
def test_an_error_names_the_job(steps):
    with pytest.raises(ValueError, match='job "b".*steps'):
        shardlens.place([job("a", 1), job("b", 1, steps)], "h100")


@pytest.mark.parametrize("policy", [None, *replay_jobs.POLICIES.values()])
def test_the_replay_queues_jobs_shortest_first(policy):
    jobs = [
        job("first", 8, 10, arrival=0),
        job("long", 8, 20, arrival=1),
        job("short", 8, 5, arrival=2),
    ]
    mean = replay_jobs.replay(jobs, replay_jobs.make_cluster([2]), policy)
    assert mean == pytest.approx((10 + 13 + 34) / 3)


def test_the_usual_policies_pick_their_hosts():
    picks = [policy([1, 3, 2, 4], 2) for policy in replay_jobs.POLICIES.values()]
    assert picks == [1, 2, 3]
