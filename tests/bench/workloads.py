"""Runs the benchmark programs on a workload, checks the pictures, and prints Markdown tables."""

import json
import re
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

Result = dict[str, Any]


def output_of(*command: str | Path, stderr: int | None = None) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=stderr, text=True).stdout


def seconds(command: Sequence[str | Path], runs: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(runs))


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells: str | float) -> None:
    texts = [c if isinstance(c, str) else f"{c:,.0f}" if c >= 100 else f"{c:.1f}" for c in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


@dataclass
class Workload:
    file: Path
    programs: Path
    scratch: Path

    def __post_init__(self) -> None:
        self.name = self.file.stem
        self.info = output_of("cudaj2k", "info", self.file)

    @cached_property
    def reference(self) -> np.ndarray:
        return np.concatenate([self.decode_with_openjpeg(c) for c in self.components()])

    def components(self) -> list[int | None]:
        """OpenJPEG converts subsampled pictures to RGB unless asked for one component at a time."""
        sizes = re.findall(r"component \d+: +(\d+x\d+)", self.info)
        return [None] if len(set(sizes)) == 1 else list(range(len(sizes)))

    def decode_with_openjpeg(self, component: int | None, *options: str) -> np.ndarray:
        path = self.scratch / "reference.rawl"
        only = [] if component is None else ["-c", str(component)]
        command = ["opj_decompress", "-threads", "ALL_CPUS", "-i", str(self.file), "-o", str(path), *only, *options]
        subprocess.run(command, check=True, capture_output=True)
        return np.fromfile(path, "u1" if " 8-bit" in self.info else "<u2")

    def run(self, program: str, *options: str) -> Result:
        result: Result = json.loads(output_of(self.programs / f"bench-{program}", self.file, *options))
        return result

    def run_and_check(self, program: str, *options: str, reference: np.ndarray | None = None) -> Result:
        reference = self.reference if reference is None else reference
        picture = self.scratch / "picture.raw"
        result = self.run(program, "--picture", str(picture), *options)
        error = np.abs(np.fromfile(picture, reference.dtype, reference.size).astype(np.int32) - reference).max()
        if error > (0 if "5/3" in self.info else 2):
            raise SystemExit(f"{self.name}: {program} {options} is {error} code values from OpenJPEG")
        return result

    def element(self, *options: str, properties: str = "", reference: np.ndarray | None = None) -> Result:
        """Like the peers, it gives cinema frames as their codes."""
        return self.run_and_check(
            "pipeline", "--properties", f"xyz-target=none {properties}", *options, reference=reference
        )

    def rate(self, *options: str) -> float:
        """With no check: the tests judge conversions."""
        return float(self.run("pipeline", "--runs", "3", "--seconds", "0.2", *options)["fps"])
