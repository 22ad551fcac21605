import os
import subprocess
import sys

SCRIPT = """\
import sys, numpy as np
from cineeval_kernels.difference import mean_and_std
print(mean_and_std(np.uint8([[1, 3]])), "numba.np.linalg" in sys.modules)
"""


def test_compiling_is_announced_and_done_once_and_a_warm_start_loads_no_compiler(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", SCRIPT]
    cold, warm = (subprocess.run(command, env=environment, capture_output=True, text=True) for _ in range(2))
    assert (cold.stdout, cold.stderr.count("Compiling")) == ("(2.0, 1.0) True\n", 1)
    assert (warm.stdout, warm.stderr) == ("(2.0, 1.0) False\n", "")
