"""A file of 100 MB and one of 1 GB, through a cluster's Redis and worker: the peak memory of each process.

python -m benchmarks.mirror_large_file
"""

import filecmp
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks import realweb
from tests.support.processes import WEBHUNTER, Stack


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) >> 10


def pass_file(folder, megabytes):
    with (folder / "site/video.mp4").open("wb") as file:
        file.writelines(os.urandom(1 << 20) for _ in range(megabytes))
    with realweb.serving({"site": folder / "site"}) as web, Stack(folder) as stack:
        stack.coordinator()
        worker = stack.worker()
        stack.staffed()
        url, started = web.origins["site"] + "/video.mp4", time.monotonic()
        command = subprocess.Popen(
            [WEBHUNTER, "mirror", url, "-qo", folder / "out", "--redis", stack.url], stdout=subprocess.DEVNULL
        )
        usage = os.wait4(command.pid, 0)[2]
        seconds = time.monotonic() - started
        assert filecmp.cmp(folder / "site/video.mp4", next(folder.glob("out/*/video.mp4")), shallow=False)
        in_worker = peak_megabytes(re.search(r"worker-(\d+)@", worker.output)[1])
        in_redis = peak_megabytes(stack.connection.redis.info()["process_id"])
    print(f"| {megabytes:,} MB | {seconds:.1f} s | {in_worker} MB | {in_redis} MB | {usage.ru_maxrss >> 10} MB |")


if __name__ == "__main__":
    print("| File | Time | Worker | Redis | Command |\n|--:|--:|--:|--:|--:|")
    for size in (100, 1024):
        with tempfile.TemporaryDirectory() as name:
            Path(name).chmod(0o755)
            Path(name, "site").mkdir()
            os.environ["WEBHUNTER_HOME"] = f"{name}/home"
            pass_file(Path(name), size)
