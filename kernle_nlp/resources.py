"""What the package has to work with: its shipped files, and the cores that it may use."""

import math
import os
from pathlib import Path

# The models and data are inside the package in a wheel, and beside it in a checkout.
_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

DATA_DIR = _ROOT / "data"
MODEL_DIR = _ROOT / "models"
MULTILINGUAL_FOLDER = "multilingual"
MULTILINGUAL_DIR = MODEL_DIR / MULTILINGUAL_FOLDER

_CGROUP = Path("/sys/fs/cgroup")
# A container's quota and its period: one file in cgroup v2, two in v1.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def usable_cores(cgroup: Path = _CGROUP) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in _QUOTA_FILES:
        if os.access(cgroup / names[0], os.R_OK):
            quota, period = " ".join((cgroup / name).read_text() for name in names).split()
            if quota.isdigit():  # else it is "max" or -1
                return min(cores or 1, math.ceil(int(quota) / int(period)))
    return cores or 1
