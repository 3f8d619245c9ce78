"""What every comparison shares: the inputs, the timing and the table."""

import gzip
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Matrix = NDArray[np.float32]
Labels = NDArray[np.bool_]

ROOT = Path(__file__).parents[2]
BT426 = ROOT / "fixtures/bt426"
BETATURN, FOLDER, FULL = Path(sys.argv[1]), Path(sys.argv[2]), "--full" in sys.argv
FOLDER.mkdir(parents=True, exist_ok=True)
AVX2 = {"BETATURN_SIMD": "avx2"}
WINDOW_FEATURES = 161


@dataclass
class Cost:
    """A whole process's time and peak resident memory."""

    seconds: float
    megabytes: float


def fastest(work: Callable[[], T], runs: int = 3, patience: float = 4.0) -> tuple[float, T]:
    """The least time of several runs, and a result. Runs stop once they have taken `patience` seconds."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) == runs or sum(times) > patience:
            return min(times), result


def process(words: Iterable[str | Path], runs: int = 3, environment: Mapping[str, str] | None = None) -> Cost:
    """Times a program in the benchmark's folder. `time` measures the memory, since Python's children inherit its."""
    command, variables = ["time", "-f", "%M", "-o", "memory", *map(str, words)], {**os.environ, **(environment or {})}

    def run() -> None:
        ended = subprocess.run(command, cwd=FOLDER, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if ended.returncode:
            raise RuntimeError(f"{command} failed: {ended.stderr.decode()}")

    return Cost(fastest(run, runs)[0], int((FOLDER / "memory").read_text()) / 1000)


def betaturn(arguments: str, *paths: Path, runs: int = 3, environment: Mapping[str, str] | None = None) -> Cost:
    """Times the command, with `arguments` split at spaces."""
    return process([BETATURN, *arguments.split(), *paths], runs, environment)


def library_times(task: str) -> Any:
    """What the example `time_fits` finds."""
    return json.loads(subprocess.check_output([BETATURN.parent / "examples/time_fits", BT426, FOLDER, task]))


def chains(dataset: str) -> list[dict[str, Any]]:
    with gzip.open(ROOT / "fixtures" / dataset / "labels.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def windows() -> tuple[Matrix, Labels]:
    """H-SVM-LR's features of every residue of bt426, and the labels."""
    library_times("windows")
    labels = np.array([letter == "t" for chain in chains("bt426") for letter in chain["turn"]])
    return np.fromfile(FOLDER / "windows.f32", np.float32).reshape(-1, WINDOW_FEATURES), labels


def write_fasta(name: str, sequences: Iterable[str]) -> None:
    (FOLDER / name).write_text("".join(f">p{index}\n{sequence}\n" for index, sequence in enumerate(sequences)))


def heading(title: str) -> None:
    print(
        f"\n## {title}\n\n| Work | betaturn | Peer | Its time | Ratio | Notes |\n|---|---|---|---|---|---|", flush=True
    )


def row(work: str, seconds: float, peer: tuple[str, float] | None = None, note: str = "") -> None:
    def duration(value: float) -> str:
        return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.2f} s"

    theirs = f"{peer[0]} | {duration(peer[1])} | {peer[1] / seconds:.1f}×" if peer else "| |"
    print(f"| {work} | {duration(seconds)} | {theirs} | {note} |", flush=True)
