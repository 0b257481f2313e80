"""Prints one line of totals for Meson's last test runs: count_results.py BUILD_FOLDER..."""

import json
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def verdict(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "skipped" if case.find("skipped") is not None or case.get("result") == "skipped" else "passed"


def count(logs: Path) -> Counter[str]:
    totals = Counter(verdict(case) for case in ElementTree.parse(logs / "testlog.junit.xml").iter("testcase"))
    # A program can fail after its last case, on a leak for one.
    programs = [json.loads(line) for line in (logs / "testlog.json").read_text().splitlines()]
    totals["failed"] = max(totals["failed"], sum(program["result"] not in ("OK", "SKIP") for program in programs))
    return totals


totals = sum((count(Path(folder) / "meson-logs") for folder in sys.argv[1:]), Counter[str]())
print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
