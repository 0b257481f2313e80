"""Runs clang-tidy on a unity build's compilation database: tidy.py BUILD_FOLDER [COMPILER_FLAG...]

Other people's headers are half of the work on a file, so a target's files are checked together. Their text is joined,
since the analyser and several checks pass over what is merely included.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Makes readability-duplicate-include forget the includes of the file before.
BETWEEN_FILES = "#undef NEXT_FILE"


def sources_of(file: Path) -> list[Path]:
    """Those that one of Meson's unity files includes, or else the file itself."""
    included = re.findall(r"^#include ?<(.+\.cpp)>", file.read_text(), re.MULTILINE)
    return [(file.parent / name).resolve() for name in included] or [file]


def join(sources: list[Path], joined: Path) -> list[str]:
    """Returns where each line came from."""
    lines, origins = [], []
    for source in sources:
        for number, line in enumerate([*source.read_text().splitlines(), BETWEEN_FILES], 1):
            lines.append(line + "\n")
            origins.append(f"{source}:{number}")
    joined.write_text("".join(lines))
    return origins


def is_tidy(build: Path, entry: dict[str, str], toolchain: list[str]) -> bool:
    joined = build / f"{entry['output']}.cpp"
    joined.parent.mkdir(parents=True, exist_ok=True)
    origins = join(sources_of((build / entry["file"]).resolve()), joined)
    words = shlex.split(entry["command"])
    command = ["clang-tidy", "--quiet", str(joined), "--", *words[1 : words.index("-MD")], *toolchain]
    result = subprocess.run(command, cwd=build, capture_output=True, text=True)
    if result.returncode != 0:
        report = re.sub(rf"{re.escape(str(joined))}:(\d+)", lambda at: origins[int(at[1]) - 1], result.stdout)
        print(report, result.stderr, sep="", flush=True)
    return result.returncode == 0


def main(build: Path, toolchain: list[str]) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    # The longest go first, so that no core idles at the end.
    entries.sort(key=lambda entry: -len(sources_of(build / entry["file"])))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        checks = [pool.submit(is_tidy, build, entry, toolchain) for entry in entries]
    return 0 if all(check.result() for check in checks) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
