"""Times the elements and their peers on the workloads."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import live
import matrix
import numpy as np
from tensors import tensors
from transcoding import from_jpeg, from_part1, with_the_command
from workloads import Result, Workload, heading, output_of, row

from cinema import playing, reading

WORKLOADS = [
    "uhd-ht",
    "uhd-ht-lossless",
    "hd-ht-422",
    "tile-ht",
    "slice-ht",
    "dci-2k",
    "dci-4k",
    "hd-part1-lossless",
    "uhd-part1",
]
# The qualities that each picture is encoded at; 0 is lossless.
ENCODINGS = {"uhd-ht-lossless": (92, 0), "hd-ht-422": (92,), "tile-ht": (92,)}
FORMATS = ["NV12", "P010_10LE", "I420", "Y444_16LE", "GBR_16LE", "RGBP", "RGB", "BGRA", "RGB10A2_LE", "VUYA", "UYVY"]


def ceilings(workloads: list[Workload]) -> None:
    heading("Plain copies, GB/s", "Within the GPU, read and written", "To the GPU", "From the GPU")
    row(*(rate / 1e9 for rate in json.loads(output_of(workloads[0].programs / "bench-copy")).values()))


def beside_the_peer(workloads: list[Workload]) -> None:
    heading(
        "Frames per second, into CUDA memory",
        *("Workload", "cudaj2k", "nvJPEG2000", "Ratio"),
        *("One at a time: cudaj2k", "nvJPEG2000", "Ratio"),
        *("CPU µs a frame: cudaj2k", "nvJPEG2000", "GPU MB", "Host MB", "Peer's threads x frames"),
    )
    for workload in workloads:
        ours = workload.element()
        peer = workload.run_and_check("nvjpeg2k")
        alone = workload.element("--one-at-a-time", "--seconds", "0.2")["fps"]
        row(
            *(workload.name, ours["fps"], peer["fps"], f"{ours['fps'] / peer['fps']:.2f}"),
            *(alone, peer["one_at_a_time_fps"], f"{alone / peer['one_at_a_time_fps']:.2f}"),
            *(ours["cpu_us"], peer["cpu_us"], ours["gpu_mb"], ours["host_mb"]),
            f"{peer['threads']} x {peer['frames_per_thread']}",
        )
    print(f"\nnvJPEG2000 {peer['version']}")


def parts_of_pictures(workloads: list[Workload]) -> None:
    uhd = next((workload for workload in workloads if workload.name == "uhd-ht"), None)
    if uhd is None:
        return
    heading(f"Frames per second, parts of {uhd.name}", "Part", "cudaj2k", "Times the whole", "nvJPEG2000", "Ratio")
    whole = uhd.element()["fps"]
    row("Whole", whole)
    row("Whole, after htj2kparse", uhd.element("--parser")["fps"])
    x, y, width, height = 1441, 1301, 960, 540
    # OpenJPEG gets regions of HT streams wrong, so the region is cut from its whole picture.
    region = uhd.reference.reshape(3, 2160, 3840)[:, y : y + height, x : x + width].ravel()
    for name, properties, reference, peer in (
        (
            f"{width}x{height} region",
            f"roi-x={x} roi-y={y} roi-width={width} roi-height={height}",
            region,
            ("--region", *map(str, (x, y, width, height))),
        ),
        ("reduce=2", "reduce=2", uhd.decode_with_openjpeg(None, "-r", "2"), ("--reduce", "2")),
    ):
        ours = uhd.element(properties=properties, reference=reference)["fps"]
        theirs = uhd.run_and_check("nvjpeg2k", *peer, reference=reference)["fps"]
        row(name, ours, ours / whole, theirs, ours / theirs)
    for caps in ("roi-x=1", "width=2560", "width=1280", "width=1280,format=NV12", "width=224,height=224,format=RGBP"):
        ours = uhd.rate("--caps", caps)
        row(caps, ours, ours / whole)
    memory_for_a_region(uhd)


def memory_for_a_region(workload: Workload) -> None:
    heading("A region of 32768x32768 pixels in tiles", "Region", "Frames per second", "GPU MB with the context")
    for side, pace in ((1, ["--one-at-a-time"]), (1024, ["--one-at-a-time"]), (1024, [])):
        caps = f"roi-x=20001,roi-y=9001,roi-width={side},roi-height={side}"
        slide = workload.file.with_name("slide.j2c")
        result = json.loads(
            output_of(workload.programs / "bench-pipeline", slide, "--caps", caps, "--runs", "1", *pace)
        )
        row(f"{side}x{side}, {'one at a time' if pace else 'as a stream'}", result["fps"], result["gpu_mb"])


def formats(workloads: list[Workload]) -> None:
    heading("Frames per second by format, into CUDA memory", "Format", *(w.name for w in workloads))
    row("The stream's own", *(w.rate("--properties", "xyz-target=none") for w in workloads))
    row("Default", *(w.rate() for w in workloads))
    for name in FORMATS:
        row(name, *(w.rate("--caps", f"format={name}") for w in workloads))


def encode(workload: Workload, program: str, *options: str) -> Result:
    """OpenJPEG judges the frame, against the picture that was encoded."""
    frame = workload.scratch / "frame.j2c"
    result = workload.run(program, "--picture", str(frame), *options)
    error = Workload(frame, workload.programs, workload.scratch).reference.astype(np.float32) - workload.reference
    peak = 2 ** int(re.findall(r"(\d+)-bit", workload.info)[0]) - 1
    result["psnr"] = 10 * np.log10(peak**2 / np.mean(error**2)) if error.any() else np.inf
    result["kb"] = frame.stat().st_size / 1000
    if result["psnr"] < 35:
        raise SystemExit(f"{workload.name}: {program} {options} gives only {result['psnr']:.1f} dB")
    return result


def encoding(workloads: list[Workload]) -> None:
    heading(
        "Encoding from CUDA memory, frames per second",
        *("Picture", "Setting", "cudaj2k", "nvJPEG2000", "Ratio", "One at a time", "nvJPEG2000"),
        *("kB", "nvJPEG2000", "dB", "nvJPEG2000", "CPU µs a frame", "GPU MB"),
    )
    for workload in workloads:
        for quality in ENCODINGS.get(workload.name, ()):
            setting = f"quality={quality}"
            ours = encode(workload, "pipeline", "--encoder", setting)
            peer = encode(workload, "nvjpeg2k", "--encode", str(quality))
            settings = {setting: ours}
            if quality:
                bitrate = f"bitrate={round(ours['kb'] * 8 * 24)}"
                settings[bitrate] = encode(workload, "pipeline", "--encoder", bitrate)
            for name, result in settings.items():
                alone = workload.rate("--encoder", name, "--one-at-a-time")
                row(
                    *(workload.name, name, result["fps"], peer["fps"], f"{result['fps'] / peer['fps']:.2f}"),
                    *(alone, peer["one_at_a_time_fps"], result["kb"], peer["kb"], result["psnr"], peer["psnr"]),
                    *(result["cpu_us"], result["gpu_mb"]),
                )


def encoding_paths(workloads: list[Workload]) -> None:
    chosen = [workload for workload in workloads if workload.name in ENCODINGS]
    heading("Encoding at quality 92 in other ways, frames per second", "Way", *(w.name for w in chosen))
    for name, properties, options in (
        ("From pinned memory", "", ["--system-memory"]),
        ("From pageable memory", "", ["--system-memory", "--pageable"]),
        ("From NV12", "", ["--caps", "format=NV12"]),
        ("From BGRA", "", ["--caps", "format=BGRA"]),
        ("layers=4", "layers=4", []),
        ("profile=imf", "profile=imf", []),
        ("32x32 blocks", "block-width=32 block-height=32", []),
        ("Decoding too, on the GPU", "", ["--transcode"]),
    ):
        row(name, *(w.rate("--encoder", f"quality=92 {properties}", *options) for w in chosen))


def library(workloads: list[Workload]) -> None:
    heading("The C library, pictures per second", "Call", "File", "Pictures in a call", "cudaj2k")
    tools = workloads[0]
    for name, count in (("tile-ht.j2c", "256"), ("uhd-ht.j2c", "256"), ("tile.jpg", "1024"), ("uhd.jpg", "16")):
        for call, rate in json.loads(
            output_of(tools.programs / "bench-library", tools.file.with_name(name), count)
        ).items():
            row(call, name, count, rate)


def other_memory(workloads: list[Workload]) -> None:
    heading("Frames per second, other memory", "Workload", "Pageable input", "System-memory output")
    for workload in workloads:
        rates = [workload.element(option, "--seconds", "0.2")["fps"] for option in ("--pageable", "--system-memory")]
        row(workload.name, *rates)


def stages(workloads: list[Workload]) -> None:
    results = [(w.name, str(n), w.run("stages", "--batch", str(n))) for w in workloads for n in (1, 16)]
    heading("Microseconds a frame in each stage, run alone", "Workload", "Batch", *results[0][2])
    for name, batch, times in results:
        row(name, batch, *times.values())


def soak(workloads: list[Workload]) -> None:
    heading("Megabytes before and after 100,000 frames", "Workload", "GPU", "After", "Host", "After")
    options = ("--runs", "1", "--soak", "100000")
    for name, result in (
        (f"Decoding {workloads[0].name}", workloads[0].element(*options)),
        ("Encoding its picture", workloads[0].run("pipeline", "--encoder", "quality=92", *options)),
    ):
        row(name, *(result[key] for key in ("gpu_mb", "gpu_mb_after", "host_mb", "host_mb_after")))


def cpu_peer_rate(workload: Workload, cores: int) -> float:
    """A process on each core, by the decoder's own timer, which leaves out starting it."""
    sink = workload.scratch / ("null.ppm" if workload.components() == [None] else "null.yuv")
    sink.unlink(missing_ok=True)
    sink.symlink_to(os.devnull)
    end = time.monotonic() + 1.5

    def rate(_core: int) -> float:
        seconds: list[float] = []
        while not seconds or time.monotonic() < end:
            if "HT blocks" in workload.info:
                seconds.append(float(output_of("ojph_expand", "-i", workload.file, "-o", sink).split("=")[-1]))
            else:
                report = output_of("opj_decompress", "-i", workload.file, "-o", sink, stderr=subprocess.DEVNULL)
                seconds.append(float(re.findall(r"decode time: (\d+) ms", report)[0]) / 1000)
        return 1 / float(np.median(seconds))

    with ThreadPoolExecutor(cores) as pool:
        return sum(pool.map(rate, range(cores)))


def on_the_cpu(workloads: list[Workload]) -> None:
    cores = len(os.sched_getaffinity(0))
    heading(f"Frames per second on {cores} CPU cores", "Workload", "backend=cpu", "OpenJPH or OpenJPEG", "Ratio")
    for workload in workloads:
        ours = workload.element("--system-memory", "--runs", "3", properties="backend=cpu")["fps"]
        peer = cpu_peer_rate(workload, cores)
        row(workload.name, ours, peer, f"{ours / peer:.2f}")


PARTS = {
    "copies": ceilings,
    "peer": beside_the_peer,
    "parts": parts_of_pictures,
    "formats": formats,
    "encode": encoding,
    "encode-paths": encoding_paths,
    "jpeg": from_jpeg,
    "part1": from_part1,
    "command": with_the_command,
    "tensors": tensors,
    "library": library,
    "cinema-reading": reading,
    "cinema": playing,
    "matrix-decode": matrix.decoding,
    "matrix-ways": matrix.interfaces,
    "matrix-encode": matrix.encoding,
    "matrix-scale": matrix.scale,
    "live": live.streams,
    "budgets": live.budgets,
    "memory": other_memory,
    "stages": stages,
    "soak": soak,
    "cpu": on_the_cpu,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the bench-* programs")
    parser.add_argument("folder", type=Path, help="the folder of the workloads")
    parser.add_argument("--workloads", nargs="+", default=WORKLOADS, help="names of .j2c files in it")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()

    gpu = shutil.which("nvidia-smi") is not None
    print(output_of("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader") if gpu else "No GPU")
    with tempfile.TemporaryDirectory() as scratch:
        files = [arguments.folder / f"{name}.j2c" for name in arguments.workloads]
        workloads = [Workload(file, arguments.programs, Path(scratch)) for file in files]
        for part in arguments.parts:
            if gpu or part in ("cpu", "cinema-reading"):
                PARTS[part](workloads)
            else:
                print(f"Skipped, for want of a GPU: {part}")


if __name__ == "__main__":
    main()
