"""Workers are sized for a hub's limits, which stand on a group below the top one."""

import pytest
from support.classroom import hand_in

from retro_gamer._support import cgroups
from retro_gamer._support.parallel import workers_that_fit

GB = 2**30
USER = "system.slice/jupyter-u1.service"
V2 = f"0::/{USER}/kernel"
V1 = f"4:cpu,cpuacct:/{USER}\n3:memory:/{USER}\n1:name=systemd:/"


@pytest.mark.parametrize(
    "membership, files, workers",
    [
        (V2, {f"{USER}/cpu.max": "100000 100000", f"{USER}/kernel/cpu.max": "max 100000"}, 1),
        (V2, {f"{USER}/memory.max": 2 * GB, f"{USER}/memory.stat": f"anon {GB}\nfile {GB}"}, 2),
        (V2, {f"{USER}/memory.max": "max", f"{USER}/cpu.max": "max 100000"}, 4),
        ("0::/", {"cpu.max": "250000 100000"}, 2),
        (V1, {f"cpu/{USER}/cpu.cfs_quota_us": 50000, f"cpu/{USER}/cpu.cfs_period_us": 100000}, 1),
        (V1, {f"cpu/{USER}/cpu.cfs_quota_us": -1, f"cpu/{USER}/cpu.cfs_period_us": 100000}, 4),
        (V1, {"memory/memory.limit_in_bytes": 2 * GB, "memory/memory.stat": f"total_rss {GB // 2}"}, 3),
    ],
)
def test_workers_fit_the_tightest_limit(tmp_path, monkeypatch, membership, files, workers):
    hand_in(tmp_path, {name: f"{text}\n".encode() for name, text in (files | {"membership": membership}).items()})
    monkeypatch.setattr(cgroups, "GROUPS", tmp_path)
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr("joblib.cpu_count", lambda: 4)
    assert workers_that_fit(500) == workers
