#!/usr/bin/env python3
"""Uses the cudaj2k that the environment leads to, as a user would, and reports in TAP."""

import argparse
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/thumbnail.c"
WIDTH, HEIGHT = 64, 48  # The example's, so that it resamples nothing.
PIXELS = random.Random(0).randbytes(WIDTH * HEIGHT * 3)
PPM = f"P6\n{WIDTH} {HEIGHT}\n255\n".encode() + PIXELS
RAW_SOURCE = f"filesrc location=source.rgb ! rawvideoparse format=rgb width={WIDTH} height={HEIGHT}"
FEWEST_WORDS_OF_AN_EXPLANATION = 3
FOR_PARSING = {"LC_ALL": "C.UTF-8", "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS": "1", "PKG_CONFIG_ALLOW_SYSTEM_LIBS": "1"}


class Failure(Exception):
    pass


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def output_of(*command: str | Path) -> bytes:
    result = subprocess.run(command, capture_output=True, timeout=120, env=os.environ | FOR_PARSING)
    require(result.returncode == 0, f"{shlex.join(map(str, command))} failed: {result.stderr.decode()}")
    return result.stdout


def run(*command: str | Path) -> str:
    return output_of(*command).decode()


def matches(pattern: str, text: str) -> list[str]:
    found = re.findall(pattern, text, re.MULTILINE)
    require(found, f"nothing matches {pattern} in: {text}")
    return found


def launch(pipeline: str) -> None:
    run("gst-launch-1.0", "-q", *pipeline.split())


def pkg_config(*options: str) -> list[str]:
    # Conda's pkg-config would guess a prefix in place of the file's own.
    return shlex.split(run("pkg-config", "--dont-define-prefix", *options, "cudaj2k"))


def folder_from_pkg_config(option: str) -> Path:
    (flag,) = pkg_config(option)
    return Path(flag[len("-I") :])


@dataclass
class Installation:
    prefix: Path
    has_cuda: bool
    plugins: dict[str, Path]
    command: Path
    library: Path
    header: Path

    def binaries(self) -> list[Path]:
        return [*self.plugins.values(), self.command, self.library]


def find_installation(prefix: Path, has_cuda: bool, has_cinema: bool) -> Installation:
    names = ["cudaj2k", "cudaj2kcinema"] if has_cinema else ["cudaj2k"]
    return Installation(
        prefix,
        has_cuda,
        plugins={name: Path(matches(r"^  Filename +(.+)", run("gst-inspect-1.0", name))[0]) for name in names},
        command=Path(shutil.which("cudaj2k") or "cudaj2k"),
        library=folder_from_pkg_config("--libs-only-L") / "libcudaj2k.so",
        header=folder_from_pkg_config("--cflags-only-I") / "cudaj2k.h",
    )


def require_source_pixels_from(source: str) -> None:
    launch(f"{source} ! video/x-raw,format=RGB ! filesink location=decoded.rgb")
    require(Path("decoded.rgb").read_bytes() == PIXELS, "the pipeline's pixels are not the source's")


def everything_is_found_in_the_prefix(installation: Installation) -> None:
    for file in [*installation.binaries(), installation.header]:
        require(file.is_file() and file.resolve().is_relative_to(installation.prefix), f"found {file}")


def pipelines_encode_and_decode(_: Installation) -> None:
    launch(f"{RAW_SOURCE} ! cudahtj2kenc ! filesink location=coded.j2c")
    require_source_pixels_from("filesrc location=coded.j2c ! decodebin")


def cinemasrc_plays_a_track(_: Installation) -> None:
    launch(f"{RAW_SOURCE} ! cudahtj2kenc ! mxfmux ! filesink location=track.mxf")
    require_source_pixels_from("cinemasrc location=track.mxf ! cudahtj2kdec")


def the_command_encodes_and_decodes(_: Installation) -> None:
    run("cudaj2k", "encode", "source.ppm", "coded.jph")
    run("cudaj2k", "decode", "coded.jph", "decoded.ppm")
    require(Path("decoded.ppm").read_bytes() == PPM, "the command's picture is not the source")


def a_c_program_builds_and_decodes(_: Installation) -> None:
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = pkg_config("--cflags", "--libs") + shlex.split(os.environ.get("LDFLAGS", ""))
    run(*compiler, "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", EXAMPLE, "-o", "thumbnail", *flags)
    run("cudaj2k", "encode", "source.ppm", "coded.jph")
    require(output_of("./thumbnail", "coded.jph") == PPM, "the program's picture is not the source")


def dynamic_entries(binary: Path, tags: str) -> list[str]:
    return re.findall(rf"\((?:{tags})\).*\[(.*)\]", run("readelf", "--dynamic", binary))


def run_paths_lead_only_to_the_toolchain(installation: Installation) -> None:
    # Conda's compilers add their own prefix, which ./dev keeps inside the source folder.
    toolchain = os.environ.get("CONDA_PREFIX")
    for binary in installation.binaries():
        for paths in dynamic_entries(binary, "RPATH|RUNPATH"):
            for path in filter(None, paths.split(":")):
                require(toolchain and Path(path).is_relative_to(toolchain), f"{binary.name} searches {path}")


def nothing_links_to_nvidia_libraries(installation: Installation) -> None:
    for binary in installation.binaries():
        for needed in dynamic_entries(binary, "NEEDED"):
            require(not re.match(r"lib(cuda|cudart)\.|libnv", needed), f"{binary.name} needs {needed}")


def gpu_code_is_there_if_cuda_was(installation: Installation) -> None:
    for binary in [installation.plugins["cudaj2k"], installation.command, installation.library]:
        has_gpu_code = ".nv_fatbin" in run("readelf", "--sections", "--wide", binary)
        require(has_gpu_code == installation.has_cuda, f"GPU code in {binary.name}: {has_gpu_code}")


def require_exports(binary: Path, public: set[str]) -> None:
    exported = set(run("nm", "--dynamic", "--defined-only", "--format=just-symbols", binary).split())
    require(exported <= public, f"{binary.name} also exports {sorted(exported - public)}")
    require(exported >= public, f"{binary.name} lacks {sorted(public - exported)}")


def plugins_export_their_entry_points(installation: Installation) -> None:
    for name, plugin in installation.plugins.items():
        require_exports(plugin, {f"gst_plugin_{name}_get_desc", f"gst_plugin_{name}_register"})


def the_library_exports_what_its_header_declares(installation: Installation) -> None:
    require_exports(installation.library, set(matches(r"\b(cudaj2k_\w+)\(", installation.header.read_text())))


def explanations_of(element: str) -> dict[str, str]:
    properties = run("gst-inspect-1.0", element).partition("Element Properties:")[2]
    explanations = dict(re.findall(r"^  ([\w-]+) *: ?(.*)\n +flags:", properties, re.MULTILINE))
    require(len(explanations) == len(matches(r"^ +flags:", properties)), f"cannot read the properties of {element}")
    return explanations


def every_property_is_explained(installation: Installation) -> None:
    for plugin in installation.plugins:
        for element in matches(r"^  (\w+): ", run("gst-inspect-1.0", plugin)):
            for name, text in explanations_of(element).items():
                news = [word for word in text.lower().split() if word not in name.split("-")]
                require(len(news) >= FEWEST_WORDS_OF_AN_EXPLANATION, f"{element} says only '{text}' of {name}")


Check = Callable[[Installation], None]
CHECKS: list[Check] = [
    everything_is_found_in_the_prefix,
    pipelines_encode_and_decode,
    the_command_encodes_and_decodes,
    a_c_program_builds_and_decodes,
    run_paths_lead_only_to_the_toolchain,
    nothing_links_to_nvidia_libraries,
    gpu_code_is_there_if_cuda_was,
    plugins_export_their_entry_points,
    the_library_exports_what_its_header_declares,
    every_property_is_explained,
]


def passes(check: Check, installation: Installation) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("source.rgb").write_bytes(PIXELS)
        Path("source.ppm").write_bytes(PPM)
        try:
            check(installation)
        except (Failure, OSError) as failure:
            print(f"not ok - {check.__name__}", flush=True)
            print(failure, file=sys.stderr)
            return False
    print(f"ok - {check.__name__}", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where the installation has to be")
    parser.add_argument("--cuda", action="store_true", help="it was built with the CUDA backend")
    parser.add_argument("--cinema", action="store_true", help="it was built with cinemasrc")
    options = parser.parse_args()
    installation = find_installation(options.prefix.resolve(), options.cuda, options.cinema)
    checks = [*CHECKS, cinemasrc_plays_a_track] if options.cinema else CHECKS
    print(f"1..{len(checks)}")
    results = [passes(check, installation) for check in checks]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
