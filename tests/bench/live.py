"""Times live streams, whose frames come by the clock, and what a budget of memory costs."""

from workloads import Workload, heading, row

STREAMS = {
    "One, decoding": (),
    "One, encoding at quality 92": ("--encoder", "quality=92"),
    "Sixteen, decoding": ("--pipelines", "16"),
    "Sixteen, encoding": ("--pipelines", "16", "--encoder", "quality=92"),
}


def streams(workloads: list[Workload]) -> None:
    heading(
        f"Streams of {workloads[0].name} at 60 frames a second",
        *("Pipelines", "Median ms", "Worst ms", "First frame, ms", "CPU µs a frame", "GPU MB"),
    )
    for name, options in STREAMS.items():
        result = workloads[0].run("pipeline", "--live", "60", "--seconds", "5", *options)
        row(name, *(result[key] for key in ("median_ms", "worst_ms", "first_frame_ms", "cpu_us", "gpu_mb")))


def budgets(workloads: list[Workload]) -> None:
    heading(f"Decoding {workloads[0].name} within a budget", "Properties", "Frames per second", "GPU MB", "Host MB")
    for properties in ("", "time-stages=true", "max-gpu-memory=2000", "max-gpu-memory=500", "max-gpu-memory=200"):
        result = workloads[0].element("--runs", "3", "--seconds", "0.2", properties=properties)
        row(properties, result["fps"], result["gpu_mb"], result["host_mb"])
