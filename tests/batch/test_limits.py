import os

import pytest

from musfeat.batch.limits import Limits, usable_cores
from musfeat.batch.slurm import Allocation
from musfeat.errors import UsageError


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="no CPU affinity")
def test_cores_follow_affinity_and_allocation(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(6)))
    assert usable_cores() == 6
    os.environ["SLURM_CPUS_ON_NODE"] = "64"
    assert usable_cores() == 6
    os.environ["SLURM_CPUS_PER_TASK"] = "3"
    assert usable_cores() == 3


@pytest.mark.parametrize(("text", "megabytes"), [("500", 500), ("2G", 2048), ("1.5 gb", 1536)])
def test_memory_sizes(text, megabytes):
    assert Limits.of(1, memory=text).memory == megabytes << 20


@pytest.mark.parametrize(
    ("time", "minutes"),
    [("90", 90), ("1:30", 2), ("2:00:00", 120), ("1-2", 1560), ("1-0:30", 1470)],
)
def test_time_limits_as_slurm_writes_them(time, minutes):
    assert Allocation(1, None, time, None, None).parameters()["time"] == minutes


@pytest.mark.parametrize(("time", "partition"), [("soon", None), ("0", None), ("5", "a\nrm -r x")])
def test_what_cannot_stand_in_a_job_script_is_refused(time, partition):
    with pytest.raises(UsageError):
        Allocation(1, None, time, partition, None).parameters()
