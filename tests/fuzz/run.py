"""Runs fuzzers one after the other, each on fresh seeds and on what it kept or found before."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from seeds import MAKERS, write_seeds

# Work within these is quick and small, so a run that is slow or large is out of proportion, and a fault.
# Pixels are not limited, so that small regions of huge pictures are tried.
LIMITS = {"SAMPLES": 1 << 15, "COMPONENTS": 300, "TILES": 256, "BLOCKS": 4096, "PRECINCTS": 4096}
BOUNDS = ["-timeout=20", "-malloc_limit_mb=128", "-rss_limit_mb=2048", "-max_len=8192"]


def fuzz(build: Path, target: str, seconds: int | None) -> bool:
    kept, found = (build / "fuzzed" / target / name for name in ("kept", "found"))
    for folder in (kept, found):
        folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as seeds, TemporaryDirectory() as scratch:
        write_seeds(target, Path(seeds))
        environment = {f"CUDAJ2K_MAX_{name}": str(most) for name, most in LIMITS.items()} | {
            "TMPDIR": scratch,
            "ASAN_OPTIONS": "malloc_context_size=8",
            "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
            "LSAN_OPTIONS": f"print_suppressions=0:suppressions={Path(__file__).resolve().parents[1]}/leaks.supp",
        }
        short_pass = ["-seed=1", "-runs=3000"]
        search = [f"-max_total_time={seconds}", "-entropic_scale_per_exec_time=1", str(kept), str(found)]
        command = [f"{build}/tests/fuzz/fuzz-{target}", *BOUNDS, f"-artifact_prefix={found}/", "-print_funcs=0"]
        command += [*(short_pass if seconds is None else search), seeds]
        return subprocess.run(command, env=os.environ | environment).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("targets", nargs="*", choices=[*MAKERS, "all"], default="all")
    parser.add_argument("--seconds", type=int, help="for each; without it, a short pass from the seeds alone")
    options = parser.parse_intermixed_args()
    os.environ["PATH"] = f"{options.build.resolve()}/cuda:{os.environ['PATH']}"
    targets = list(MAKERS) if "all" in options.targets else options.targets
    return 0 if all(fuzz(options.build, target, options.seconds) for target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
