"""Times cudaj2kmlconvert. The tests judge its conversions; here a tensor is checked where it holds plain samples."""

import json

import numpy as np
from workloads import Workload, heading, output_of, row

IMAGENET = "normalization=mean-std mean=<0.485,0.456,0.406> std=<0.229,0.224,0.225>"
UHD_PIXELS = 3840 * 2160
# The bytes that a pixel takes.
VIDEO = {"NV12": 1.5, "P010_10LE": 3, "RGB": 3, "BGRA": 4, "UYVY": 2, "GBR_16LE": 6}
TENSORS = {
    "float32 nchw": ("", 12),
    "float16 nchw": ("dtype=float16", 6),
    "float32 nhwc": ("layout=nhwc", 12),
    "float16 nhwc": ("dtype=float16 layout=nhwc", 6),
}


def from_video(uhd: Workload) -> None:
    copy = json.loads(output_of(uhd.programs / "bench-copy"))["within"]
    heading(f"UHD video to tensors: frames per second, and the share of {copy / 1e9:,.0f} GB/s", "Video", *TENSORS)
    for name, read in VIDEO.items():
        cells = []
        for properties, written in TENSORS.values():
            rate = uhd.rate(
                "--from-video", "--caps", f"format={name}", "--tensor", f"channels=3 {IMAGENET} {properties}"
            )
            cells.append(f"{rate:,.0f} ({rate * UHD_PIXELS * (read + written) / copy:.0%})")
        row(name, *cells)


def from_codestreams(workload: Workload, cases: list[tuple[str, str, int]]) -> None:
    file = workload.scratch / "tensor.raw"
    workload.run(
        "pipeline", "--tensor", "normalization=raw", "--picture", str(file), "--runs", "1", "--seconds", "0.01"
    )
    if np.abs(np.fromfile(file, "f4") - workload.reference).max() > (0 if "5/3" in workload.info else 2):
        raise SystemExit(f"{workload.name}: the tensor differs from OpenJPEG's picture")
    peer = workload.run_and_check("nvjpeg2k")["fps"]
    for name, properties, batch in cases:
        ours = workload.run("pipeline", "--tensor", properties, "--batch", str(batch))
        row(workload.name, name, str(batch), ours["fps"], peer, ours["fps"] / peer, ours["cpu_us"], ours["gpu_mb"])


def tensors(workloads: list[Workload]) -> None:
    small = ("224x224 float16", f"width=224 height=224 dtype=float16 {IMAGENET}")
    cases = {
        "tile-ht": [(*small, 256), ("224x224 float16, cropped", f"{small[1]} fit=crop", 256)],
        "slice-ht": [("512x512 uint16", "normalization=integer", 64), ("512x512 float32", "normalization=raw", 64)],
        "uhd-ht": [(*small, 256), ("3840x2160 float16", "dtype=float16", 1)],
    }
    heading(
        "Codestreams to tensors, pictures per second",
        *("Workload", "Tensor", "Batch", "cudaj2k", "nvJPEG2000, decoding alone", "Ratio", "CPU µs", "GPU MB"),
    )
    for workload in workloads:
        if workload.name in cases:
            from_codestreams(workload, cases[workload.name])
    for workload in workloads:
        if workload.name == "uhd-ht":
            from_video(workload)
