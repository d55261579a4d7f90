import pytest

from lopsided._runtime import memory

V1, V2 = "sys/fs/cgroup/memory/{}/memory.limit_in_bytes", "sys/fs/cgroup/{}/memory.max"
GROUPS = "proc/self/cgroup"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, []),
        ({V2.format(""): 500}, [500]),
        ({V2.format(""): "max", GROUPS: "0::/"}, []),
        ({V1.format(""): 500, GROUPS: "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a"}, [500]),
        ({V1.format("job"): 300, V1.format("other"): 100, GROUPS: "4:memory:/job/step"}, [300]),
        ({V2.format("job"): 300, V2.format("job/step"): 400, GROUPS: "0::/job/step"}, [400, 300]),
        ({V1.format(""): 500, GROUPS: "unreadable"}, [500]),
    ],
)
def test_limits_of_control_groups_are_found(tmp_path, files, expected):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert list(memory.cgroup_limits(tmp_path)) == expected


def test_the_least_limit_counts(monkeypatch):
    unlimited_in_v1 = 2**63 - 4096
    monkeypatch.setattr(memory, "cgroup_limits", lambda: [unlimited_in_v1, 500])
    assert memory.machine_bytes.__wrapped__() == 500
