"""Times every interface on sizes and settings that nothing was tuned to, to find the worst gap."""

import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from transcoding import transcode
from workloads import Result, Workload, heading, row, seconds

SHORT = ("--runs", "3", "--seconds", "0.1")
# A Part 1 batch can last a good part of that.
LONGER = ("--runs", "3", "--seconds", "0.4")
# It reads no HT stream with layers, so these pictures are left to the tests.
BEYOND_OPENJPEG = ("ht-uhd-refined", "ht-uhd-layers8")
ENCODER_SETTINGS = {
    "Tiles of 128": "tile-width=128 tile-height=128",
    "Precincts of 64": "precinct-width=64 precinct-height=64",
    "8 layers": "layers=8",
}


def cases(tools: Workload, pattern: str) -> list[Path]:
    return sorted(tools.file.with_name("matrix").glob(pattern))


def streams(tools: Workload) -> list[Path]:
    return cases(tools, "ht-*.j2c") + cases(tools, "part1-*.j2c")


def peer_or_nothing(run: Callable[[], Result]) -> Result:
    """The peer refuses some streams, and gets others wrong."""
    try:
        return run()
    except (subprocess.CalledProcessError, SystemExit):
        return {}


def beside(ours: float, peer: float | None) -> tuple[float | str, ...]:
    return (ours, peer, f"{ours / peer:.2f}") if peer else (ours, "Fails", "")


def pace(case: Workload) -> tuple[str, ...]:
    return LONGER if "Part 1 blocks" in case.info else SHORT


def rate(case: Workload, *options: str) -> float:
    return float(case.run("pipeline", *(SHORT if "--one-at-a-time" in options else pace(case)), *options)["fps"])


def decoding(workloads: list[Workload]) -> None:
    heading(
        "Decoding, frames per second",
        *(
            "Stream",
            "cudaj2k",
            "nvJPEG2000",
            "Ratio",
            "One at a time",
            "nvJPEG2000",
            "Ratio",
            "CPU µs",
            "GPU MB",
            "Host MB",
        ),
    )
    tools = workloads[0]
    for file in streams(tools):
        case = Workload(file, tools.programs, tools.scratch)
        run = case.run if case.name in BEYOND_OPENJPEG else case.run_and_check
        ours = run("pipeline", *pace(case))
        peer = peer_or_nothing(partial(run, "nvjpeg2k", "--quick"))
        alone = beside(rate(case, "--one-at-a-time"), peer.get("one_at_a_time_fps"))
        row(case.name, *beside(ours["fps"], peer.get("fps")), *alone, ours["cpu_us"], ours["gpu_mb"], ours["host_mb"])


def scale(workloads: list[Workload]) -> None:
    heading("One frame at a time, by size and tiles", "Stream", "Milliseconds", "GPU MB", "Host MB")
    tools = workloads[0]
    for file in cases(tools, "scale-*.j2c") + cases(tools, "ht-uhd-tiles128.j2c"):
        result = Workload(file, tools.programs, tools.scratch).element(*SHORT, "--one-at-a-time")
        row(file.stem, 1000 / result["fps"], result["gpu_mb"], result["host_mb"])


def interfaces(workloads: list[Workload]) -> None:
    ways = {
        "Pageable input": ("--pageable",),
        "System memory": ("--system-memory",),
        "NV12": ("--caps", "format=NV12"),
        "224x224 tensors": ("--tensor", "width=224 height=224 dtype=float16", "--batch", "8"),
        "backend=cpu": ("--system-memory", "--properties", "backend=cpu"),
    }
    heading("Other ways, frames per second", "Stream", *ways, "To HT", "cudaj2k decode, seconds")
    tools = workloads[0]
    for file in streams(tools):
        case = Workload(file, tools.programs, tools.scratch)
        recoding = rate(case, "--transcoder", "cudaj2k2htj2k") if "Part 1 blocks" in case.info else ""
        command = seconds(["cudaj2k", "decode", file, tools.scratch / "picture.pnm"], 1)
        row(case.name, *(rate(case, *options) for options in ways.values()), recoding, f"{command:.2f}")


def encoding(workloads: list[Workload]) -> None:
    heading("Encoding, frames per second", "Picture", "Quality", "cudaj2k", "nvJPEG2000", "Ratio", *ENCODER_SETTINGS)
    tools = workloads[0]
    for name, quality in (("ht-64x64", 90), ("ht-720p", 90), ("ht-8k", 90), ("ht-hd-16bit-lossless", 0)):
        case = Workload(cases(tools, f"{name}.j2c")[0], tools.programs, tools.scratch)
        rates = [rate(case, "--encoder", f"quality={quality} {more}") for more in ("", *ENCODER_SETTINGS.values())]
        peer = peer_or_nothing(partial(case.run, "nvjpeg2k", "--quick", "--encode", str(quality)))
        row(name, str(quality), *beside(rates[0], peer.get("fps")), *rates[1:])

    heading("JPEG to HTJ2K exactly, pictures per second", "Picture", "cudaj2k", "CPU µs", "GPU MB")
    for file in cases(tools, "*.jpg"):
        ours = transcode(tools, "pipeline", file, True, "--transcoder", "cudajpeg2htj2k", *SHORT)
        row(file.stem, ours["fps"], ours["cpu_us"], ours["gpu_mb"])
