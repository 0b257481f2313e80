"""Write the inputs of the benchmark's matrix: make_matrix.py PHOTO OUT_DIR

They show the photograph turned on its side, so that no block is one of the workloads'.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from make_workloads import picture, run, write_ppm
from PIL import Image

# Width, height and bits.
PICTURES = {
    "64x64": (64, 64, 8),
    "720p": (1280, 720, 8),
    "hd": (1920, 1080, 10),
    "hd-16bit": (1920, 1080, 16),
    "uhd": (3840, 2160, 10),
    "8k": (7680, 4320, 10),
    "10uhd": (12288, 6750, 8),
}
HT = "ojph_compress -i {source} -o {result}"
LOSSY_HT = HT + " -qstep 0.01"
PART1 = "opj_compress -i {source} -o {result} -threads 4"
LOSSY_PART1 = PART1 + " -I -r 15"
# The group, the picture, what is special, and the command.
STREAMS = [
    ("ht", "64x64", "", LOSSY_HT),
    ("ht", "720p", "", LOSSY_HT),
    ("ht", "8k", "", LOSSY_HT),
    ("scale", "uhd", "", LOSSY_HT),
    ("scale", "10uhd", "", LOSSY_HT),
    ("scale", "10uhd", "-tiles128", LOSSY_HT + " -tile_size {{128,128}}"),
    ("ht", "hd-16bit", "-lossless", HT + " -reversible true"),
    ("ht", "uhd", "-blocks32", LOSSY_HT + " -block_size {{32,32}}"),
    ("ht", "uhd", "-precincts64", LOSSY_HT + " -precincts {{64,64}}"),
    ("ht", "uhd", "-tiles128", LOSSY_HT + " -tile_size {{128,128}}"),
    ("ht", "uhd", "-refined", "cudaj2k encode {source} {result} --quality 90 --layers 2"),
    ("ht", "uhd", "-layers8", "cudaj2k encode {source} {result} --quality 90 --layers 8"),
    ("part1", "64x64", "", LOSSY_PART1),
    ("part1", "8k", "", LOSSY_PART1),
    ("part1", "hd-16bit", "-lossless", PART1),
    ("part1", "hd", "-layers20", PART1 + " -I -r " + ",".join(str(ratio) for ratio in range(110, 10, -5))),
    ("part1", "hd", "-tiles128", LOSSY_PART1 + " -t 128,128"),
    ("part1", "hd", "-styles", LOSSY_PART1 + " -M 63 -b 32,32"),
]
JPEGS: list[tuple[str, str, dict[str, Any]]] = [
    ("64x64", "", {}),
    ("8k", "", {}),
    ("hd", "-444", {"subsampling": "4:4:4"}),
    ("hd", "-restarts", {"restart_marker_rows": 1}),
    ("hd", "-progressive", {"progressive": True}),
]


def write_picture(photo: Image.Image, name: str) -> None:
    width, height, depth = PICTURES[name]
    rgb = picture(photo, width, height)
    write_ppm(f"{name}.ppm", rgb, depth)
    for source, special, options in JPEGS:
        if source == name:
            Image.fromarray((rgb * 255).round().astype("u1")).save(f"{name}{special}.jpg", quality=90, **options)


def write_stream(group: str, source: str, special: str, command: str) -> None:
    run(*command.format(source=f"{source}.ppm", result=f"{group}-{source}{special}.j2c").split())


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    photo = Image.open(sys.argv[1]).convert("RGB").transpose(Image.Transpose.TRANSPOSE)
    os.makedirs(sys.argv[2], exist_ok=True)
    os.chdir(sys.argv[2])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda name: write_picture(photo, name), PICTURES))
        list(pool.map(lambda stream: write_stream(*stream), STREAMS))


if __name__ == "__main__":
    main()
