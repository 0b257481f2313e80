"""Runs clang-tidy on each file of a compilation database: tidy.py BUILD_FOLDER [COMPILER_FLAG...]

Parsing other people's headers anew for each file is much of the work. So files with the same flags share a
precompiled header, of those that most of them include. Ours are never in it, which would hide their macros from checks.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FEWEST_TO_SHARE = 4  # For fewer files, precompiling costs more than it saves.

Flags = tuple[str, ...]


def flags_of(command: str) -> Flags:
    """Less the outputs and our own include folders, which differ from target to target."""
    words = shlex.split(command)
    return tuple(word for word in words[1 : words.index("-MD")] if not re.match(r"-I[^/]", word))


@cache
def foreign_headers(file: Path) -> frozenset[str]:
    """Those that a file includes, itself or through ours, outside any #if or extern "C"."""
    text = re.sub(r'^#if.*?^#endif|^extern "C" \{.*?^\}', "", file.read_text(), flags=re.MULTILINE | re.DOTALL)
    ours = (ROOT / name for name in re.findall(r'^#include "(.+)"', text, re.MULTILINE))
    direct = frozenset(re.findall(r"^#include <(.+)>", text, re.MULTILINE))
    return direct.union(*map(foreign_headers, filter(Path.exists, ours)))


def precompile(flags: Flags, files: list[Path], header: Path) -> list[str]:
    """Returns the flags that use it."""
    if len(files) < FEWEST_TO_SHARE:
        return []
    counts = Counter(name for file in files for name in foreign_headers(file))
    header.write_text("".join(f"#include <{name}>\n" for name in sorted(counts) if 2 * counts[name] >= len(files)))
    as_clang_tidy = ["-Xclang", "-setup-static-analyzer"]
    command = ["clang++-22", *flags, *as_clang_tidy, "-fpch-instantiate-templates", "-x", "c++-header", str(header)]
    subprocess.run([*command, "-o", f"{header}.pch"], check=True)
    return ["-include-pch", f"{header}.pch"]


def is_tidy(build: Path, file: Path, more_flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", f"-p={build}", *(f"--extra-arg={flag}" for flag in more_flags), str(file)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout, result.stderr, sep="", flush=True)
    return result.returncode == 0


def main(build: Path, toolchain: list[str]) -> int:
    groups: dict[Flags, list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        groups[*flags_of(entry["command"]), *toolchain].append((build / entry["file"]).resolve())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        headers = (build / f"shared-{number}.h" for number in range(len(groups)))
        shared = list(pool.map(precompile, groups, groups.values(), headers))
        checks = [
            pool.submit(is_tidy, build, file, toolchain + flags)
            for files, flags in zip(groups.values(), shared, strict=True)
            for file in files
        ]
    return 0 if all(check.result() for check in checks) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
