"""Runs a command, and prints its wall time and peak memory as JSON.

Linux counts a parent's memory in its child's peak, so the parent must be as small as this.
"""

import json
import os
import sys
import time

if __name__ == "__main__":
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
    _, status, used = os.wait4(child, 0)
    wall_ms = (time.perf_counter() - start) * 1e3
    print(json.dumps({"wall_ms": wall_ms, "peak_bytes": used.ru_maxrss * 1024}))
    sys.exit(os.waitstatus_to_exitcode(status))
