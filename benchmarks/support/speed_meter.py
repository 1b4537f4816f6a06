"""What the speed benchmark measures: time, anonymous memory and disk."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

Row = dict[str, Any]

MEGABYTE = 1e6
SECONDS_A_SAMPLE = 0.2


class PeakMemory:
    """Samples a process and its children. Mapped files are left out: the system can drop them."""

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)
        self._peak = 0
        self._stopped = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> int:
        self._stopped.set()
        return round(self._peak / MEGABYTE)

    def _watch(self) -> None:
        while not self._stopped.is_set():
            with suppress(psutil.Error):
                family = [self._process, *self._process.children(recursive=True)]
                sizes = [process.memory_info() for process in family]
                self._peak = max(self._peak, sum(size.rss - size.shared for size in sizes))
            self._stopped.wait(SECONDS_A_SAMPLE)


def run_command(command: Sequence[object]) -> Row:
    started = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    memory = PeakMemory(process.pid)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return {
        "seconds": round(seconds, 2),
        "CPU seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "memory MB": memory.stop(),
    }


def disk_megabytes(folder: Path) -> int:
    return round(sum(file.stat().st_size for file in folder.rglob("*")) / MEGABYTE)


def report(work: Path, row: Row) -> None:
    """Print a result and keep it. The load average shows how busy the machine was."""
    row = row | {"load": round(os.getloadavg()[0], 1)}
    with (work / "results.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps(row) + "\n")
    print(", ".join(f"{name} {value}" for name, value in row.items()), flush=True)
