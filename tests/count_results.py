"""Prints one line of totals for Meson's JUnit logs: count_results.py LOG..."""

import sys
from collections import Counter
from xml.etree import ElementTree


def verdict(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "skipped" if case.find("skipped") is not None or case.get("result") == "skipped" else "passed"


totals = Counter(verdict(case) for log in sys.argv[1:] for case in ElementTree.parse(log).iter("testcase"))
print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
