"""Times the two transcoders, as elements and as the command."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image
from workloads import Result, Workload, heading, output_of, row, seconds


def transcode(tools: Workload, program: str, jpeg: Path, lossless: bool, *options: str) -> Result:
    """OpenJPEG's luma from the result is checked against libjpeg's from the source. nvJPEG's is not exact."""
    frame = tools.scratch / "frame.j2c"
    result: Result = json.loads(output_of(tools.programs / f"bench-{program}", jpeg, "--picture", frame, *options))
    source = Image.open(jpeg)
    source.draft("L", None)
    luma = np.asarray(source).ravel().astype(np.float32)
    error = np.mean((Workload(frame, tools.programs, tools.scratch).reference[: luma.size] - luma) ** 2)
    if error > (0 if lossless and program == "pipeline" else 30):
        raise SystemExit(f"{jpeg.name}: {program} {options} has a mean squared error of {error:.1f}")
    return result | {"kb": frame.stat().st_size / 1000}


def from_jpeg(workloads: list[Workload]) -> None:
    heading(
        "JPEG to HTJ2K, pictures per second",
        *("Picture", "Quality", "cudaj2k", "nvJPEG and nvJPEG2000", "Ratio", "The latter alone", "Pageable input"),
        *("One at a time", "kB before", "After", "The peers'", "CPU µs a picture", "GPU MB"),
    )
    tools = workloads[0]
    for name in ("uhd.jpg", "tile.jpg"):
        jpeg = tools.file.with_name(name)
        for quality in (0, 90):
            element = (tools, "pipeline", jpeg, quality == 0, "--transcoder", f"cudajpeg2htj2k quality={quality}")
            ours = transcode(*element)
            others = [transcode(*element, way, "--seconds", "0.1")["fps"] for way in ("--pageable", "--one-at-a-time")]
            peer = transcode(tools, "nvjpeg", jpeg, quality == 0, "--quality", str(quality))
            row(
                *(name, str(quality), ours["fps"], peer["fps"], ours["fps"] / peer["fps"], peer["encoder_alone_fps"]),
                *(*others, jpeg.stat().st_size / 1000, ours["kb"], peer["kb"], ours["cpu_us"], ours["gpu_mb"]),
            )
    heading("Megabytes before and after a million tiles", "GPU", "After", "Host", "After")
    result = transcode(tools, "pipeline", jpeg, True, "--transcoder", "cudajpeg2htj2k", "--soak", "1000000")
    row(*(result[key] for key in ("gpu_mb", "gpu_mb_after", "host_mb", "host_mb_after")))


def from_part1(workloads: list[Workload]) -> None:
    heading(
        "Part 1 to HT, frames per second",
        *("Workload", "Transcoding", "Decoding", "Share", "One at a time", "Growth in size", "GPU MB"),
    )
    for workload in workloads:
        if "Part 1 blocks" not in workload.info:
            continue
        frame = workload.scratch / "frame.j2c"
        ours = workload.run("pipeline", "--transcoder", "cudaj2k2htj2k", "--picture", str(frame))
        if not np.array_equal(Workload(frame, workload.programs, workload.scratch).reference, workload.reference):
            raise SystemExit(f"{workload.name}: OpenJPEG gives other samples after transcoding")
        decoding = workload.element()["fps"]
        row(
            *(workload.name, ours["fps"], decoding, f"{ours['fps'] / decoding:.0%}"),
            workload.rate("--transcoder", "cudaj2k2htj2k", "--one-at-a-time"),
            *(f"{frame.stat().st_size / workload.file.stat().st_size - 1:.1%}", ours["gpu_mb"]),
        )


def time_folder(file: Path, count: int, scratch: Path) -> tuple[float, float]:
    """Seconds to transcode so many copies of a file, and then for cp and sync to put the results on the disk again."""
    source, results, copies = (scratch / name for name in ("source", "results", "copies"))
    source.mkdir()
    for number in range(count):
        shutil.copyfile(file, source / f"{number:06}{file.suffix}")
    subprocess.run(["sync", "--file-system", scratch], check=True)
    ours = seconds(["cudaj2k", "transcode", source, results], 1)
    if len(list(results.iterdir())) != count:
        raise SystemExit(f"{file.name}: results are missing")
    disk = seconds(["cp", "-r", "--reflink=never", results, copies], 1) + seconds(["sync", "--file-system", scratch], 1)
    for folder in (source, results, copies):
        shutil.rmtree(folder)
    return ours, disk


def with_the_command(workloads: list[Workload]) -> None:
    heading(
        "cudaj2k transcode, files per second with the program's start",
        *("File", "Count", "cudaj2k", "cp and sync of the results", "Seconds for one file"),
    )
    tools = workloads[0]
    for name, count in (("tile.jpg", 100_000), ("uhd.jpg", 2_000), ("dci-2k.j2c", 4_000)):
        file = tools.file.with_name(name)
        ours, disk = time_folder(file, count, tools.scratch)
        row(name, str(count), count / ours, count / disk, f"{time_folder(file, 1, tools.scratch)[0]:.2f}")
