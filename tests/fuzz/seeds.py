"""Makes the fuzzers' first inputs, which are the same every time. They are small, so that each run is quick."""

import io
import itertools
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from PIL import Image

DIALS = 16  # As in target.h.
SEPARATOR = b"\n--next file--\n"  # As in package.cpp.
SOT, SOP, EPH, SOD, EOC = (bytes([0xFF, code]) for code in (0x90, 0x91, 0x92, 0x93, 0xD9))
SCANS = b"0; 1 2;"  # For the one command that reads its standard input.
KEY = "00112233445566778899aabbccddeeff"

OPENJPH = [
    "-num_decomps 0 -reversible true",
    "-num_decomps 2 -reversible true -block_size {8,4} -tlm_marker true -tile_size {16,16}",
    "-num_decomps 3 -qstep 0.05 -precincts {16,16} -prog_order PCRL -image_offset {3,5}",
    "-num_decomps 1 -qstep 0.0001 -block_size {256,16} -prog_order CPRL -tileparts C",
]
OURS = ["--layers 3 --levels 2", "--layers 4 --quality 70 --levels 1 --block-width 16 --block-height 8 --plt"]
OPENJPEG = [
    "-n 1",
    "-n 3 -I -r 20,8,4 -b 8,8 -c [16,16] -p RPCL -PLT",
    "-n 2 -M 1 -r 6,2 -t 16,16 -TLM -TP R -d 3,1",
    "-n 2 -M 62 -r 5 -p RLCP -ROI c=0,U=3",
    "-n 3 -M 5 -I -b 32,4 -p CPRL -SOP -EPH -mct 0",
    "-n 2 -r 9,3 -POC T1=0,0,2,1,3,CPRL/T1=1,0,2,2,3,LRCP",
]
CJPEG = [
    "-quality 50",
    "-sample 2x1 -restart 1B -optimize",
    "-sample 1x1 -rgb -quality 100",
    "-grayscale -restart 1",
    "-progressive",
    "-arithmetic -sample 4x1",
    "-precision 12 -sample 1x2",
    "-scans /dev/stdin",
]


def picture(mode: str = "RGB", size: tuple[int, int] = (27, 19)) -> Image.Image:
    noise = Image.frombytes("RGB", (5, 4), Random(0).randbytes(60))
    return noise.resize(size, Image.Resampling.BICUBIC).convert(mode)


def saved(image: Image.Image, kind: str, **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def made_by(command: str, source: bytes, names: tuple[str, str] = ("in.ppm", "out.j2c")) -> bytes:
    """Runs a command that turns the first file into the second."""
    with TemporaryDirectory() as folder:
        Path(folder, names[0]).write_bytes(source)
        words = [sys.executable if word == "python" else word for word in command.split()]
        subprocess.run(words, cwd=folder, check=True, input=SCANS, capture_output=True)
        return Path(folder, names[1]).read_bytes()


def segment(marker: int, content: bytes) -> bytes:
    return struct.pack(">HH", marker, len(content) + 2) + content


def box(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content) + 8) + kind + content


def in_file(codestream: bytes, header: bytes) -> bytes:
    start = box(b"jP  ", b"\r\n\x87\n") + box(b"ftyp", b"jp2 \0\0\0\0jp2 ")
    return start + box(b"jp2h", header) + box(b"jp2c", codestream) + box(b"xml ", b"<a/>")


def one_tile(main_header: bytes, tile_header: bytes, body: bytes) -> bytes:
    sot = segment(0xFF90, struct.pack(">HIBB", 0, len(tile_header) + len(body) + 14, 0, 1))
    return main_header + sot + tile_header + SOD + body + EOC


def rearranged(codestream: bytes) -> Iterator[bytes]:
    """What no encoder here writes: PPM, PPT, and parameters by tile and component. It needs SOP and EPH."""
    main, body = codestream[: codestream.index(SOT)], codestream[codestream.index(SOD) + 2 : -2]
    packets = [packet.partition(EPH) for packet in body.split(SOP)[1:]]
    headers = b"".join(header[4:] + EPH for header, _, _ in packets)
    bodies = b"".join(SOP + header[:4] + rest for header, _, rest in packets)
    yield one_tile(main + segment(0xFF60, struct.pack(">BI", 0, len(headers)) + headers), b"", bodies)
    yield one_tile(main, segment(0xFF61, b"\0" + headers), bodies)

    def content(marker: bytes) -> bytes:
        at = main.index(marker) + 2
        return main[at + 2 : at + int.from_bytes(main[at : at + 2], "big")]

    cod, qcd = content(b"\xff\x52"), content(b"\xff\x5c")
    own = segment(0xFF53, b"\1\0" + cod[5:]) + segment(0xFF5D, b"\1" + qcd)
    yield one_tile(main + own, segment(0xFF52, cod) + segment(0xFF5C, qcd) + own, body)


def in_boxes(colour: bytes, grey: bytes) -> Iterator[bytes]:
    yield box(b"jp2c", colour)
    swapped = box(b"cdef", struct.pack(">10H", 3, 0, 0, 3, 1, 0, 2, 2, 0, 1))
    resolution = box(b"res ", box(b"resd", struct.pack(">4H2b", 4, 3, 1, 1, 2, 2)))
    yield in_file(colour, box(b"colr", struct.pack(">3BI", 1, 0, 0, 18)) + swapped + resolution)
    yield in_file(colour, box(b"colr", struct.pack(">3B3HB", 5, 0, 0, 9, 16, 9, 0)))
    palette = box(b"pclr", struct.pack(">H4B", 5, 3, 7, 7, 7) + bytes(range(0, 150, 10)))
    yield in_file(grey, palette + box(b"cmap", b"".join(bytes([0, 0, 1, column]) for column in range(3))))


@cache
def part1_frames() -> list[bytes]:
    frames = [made_by(f"opj_compress -i in.ppm -o out.j2c {each}", saved(picture(), "PPM")) for each in OPENJPEG]
    grey = saved(picture("L"), "JPEG2000", no_jp2=True, num_resolutions=2)
    subsampled = "opj_compress -i in.raw -o out.j2c -n 2 -r 4 -F 24,16,3,12,u@1x1:2x2:2x2"
    return [
        *frames,
        *rearranged(frames[4]),
        *in_boxes(frames[1], grey),
        made_by(subsampled, bytes(byte % 16 for byte in Random(0).randbytes(1152)), ("in.raw", "out.j2c")),
        saved(picture("RGBA"), "JPEG2000", num_resolutions=2, quality_layers=[5]),
        saved(picture("I;16", (300, 3)), "JPEG2000", num_resolutions=2, signed=True),
        frames[1][:6] + b"\0\3" + frames[1][8:],  # Digital cinema's profile.
    ]


@cache
def ht_frames() -> list[bytes]:
    ppm = saved(picture(), "PPM")
    subsampled = "-dims {24,16} -num_comps 3 -signed false -bit_depth 8 -downsamp {1,1},{2,1},{2,1} -num_decomps 2"
    return [
        *(made_by(f"ojph_compress -i in.ppm -o out.j2c {each}", ppm) for each in OPENJPH),
        made_by(f"ojph_compress -i in.ppm -o out.j2c {OPENJPH[3]}", saved(picture(size=(270, 5)), "PPM")),
        made_by(f"ojph_compress -i in.yuv -o out.j2c {subsampled}", picture().tobytes(), ("in.yuv", "out.j2c")),
        *(made_by(f"cudaj2k encode --backend cpu in.ppm out.j2c {each}", ppm) for each in OURS),
        made_by("cudaj2k transcode --backend cpu in.j2c out.j2c", part1_frames()[3], ("in.j2c", "out.j2c")),
    ]


def jpegs() -> Iterator[bytes]:
    ppm, names = saved(picture(), "PPM"), ("in.ppm", "out.jpg")
    yield from (made_by(f"cjpeg {each} -outfile out.jpg in.ppm", ppm, names) for each in CJPEG)
    exif = Image.Exif()
    exif[0x112] = 6
    yield saved(picture(), "JPEG", exif=exif, icc_profile=bytes(132), xmp=b"<x/>", dpi=(3, 4))
    yield saved(picture("CMYK"), "JPEG")
    yield saved(Image.frombytes("L", (48, 40), Random(0).randbytes(1920)), "JPEG", quality=98)  # Many chunks.


def streams() -> Iterator[bytes]:
    frames = [*part1_frames(), *ht_frames()]
    for first, second in itertools.pairwise(frames):
        # What lies in packets does not matter here, and would take most of the mutations.
        main = first[: first.index(SOT)]
        short = one_tile(main, b"", b"\1\2\3")
        open_ended = short[: len(main) + 6] + bytes(4) + short[len(main) + 10 :]
        yield short + bytes(3) + open_ended + second[:150]


def tag(name: str, *content: object) -> str:
    return f"<{name}>{''.join(map(str, content))}</{name}>"


def playlists() -> Iterator[str]:
    rate = tag("EditRate", "4800 1")
    assets = (
        tag(kind, tag("Id", asset), rate, tag("IntrinsicDuration", 3), tag("EntryPoint", 1), length)
        for kind, asset, length in (("MainPicture", 1, ""), ("MainSound", 2, tag("Duration", 1)), ("Other", 3, ""))
    )
    yield tag("ReelList", 2 * tag("Reel", tag("AssetList", *assets)))

    def sequence(kind: str, asset: int, more: str) -> str:
        resource = tag("Resource", tag("TrackFileId", asset), tag("SourceDuration", 2), tag("RepeatCount", 3), more)
        return tag(kind, tag("TrackId", asset), tag("ResourceList", resource))

    eyes = "".join(tag(eye, tag("TrackFileId", 1), tag("EntryPoint", 1)) for eye in ("LeftEye", "RightEye"))
    sequences = sequence("MainImageSequence", 1, eyes) + sequence("MainAudioSequence", 2, rate)
    yield rate + tag("SegmentList", 2 * tag("Segment", tag("SequenceList", sequences)))


def packages() -> Iterator[bytes]:
    assets = (
        tag("Asset", tag("Id", number), tag("ChunkList", tag("Chunk", tag("Path", path))))
        for number, path in enumerate(("playlist.xml", "file:///Picture.mxf", "./s%6Fund.mxf"))
    )
    asset_map = tag("AssetMap", tag("AssetList", *assets))
    keys = f"# Keys\nurn:uuid:11111111-2222-3333-4444-555555550000 {KEY}\n"
    frame = saved(picture(size=(4, 4)), "JPEG2000", no_jp2=True, num_resolutions=1)
    make_track = f"python {Path(__file__).resolve().parents[1]}/cinema/make_track.py out --units 3 --rate 4800"
    for picture_options, sound_options in (
        ("", ""),
        (f"--key {KEY} --parts 2", f"--key {KEY}"),
        ("--frame-layout 1", "--channels 3 --labels R VIN L"),
    ):
        options = (f"--picture in {picture_options}", sound_options)
        tracks = [made_by(f"{make_track} {each}", frame, ("in", "out")) for each in options]
        for lists in playlists():
            playlist = tag("CompositionPlaylist", tag("Id", 0), tag("ContentTitleText", "Film"), lists)
            yield SEPARATOR.join([playlist.encode(), asset_map.encode(), keys.encode(), *tracks])


MAKERS: dict[str, Callable[[], list[bytes]]] = {
    "decode": lambda: [*part1_frames(), *ht_frames()],
    "transcode": lambda: [*jpegs(), *part1_frames(), ht_frames()[0]],
    "framing": lambda: list(streams()),
    "package": lambda: list(packages()),
}


def write_seeds(target: str, folder: Path) -> None:
    """Each input comes with five settings of the first dial, and with the others at zero and at random."""
    dice = Random(0)
    for number, content in enumerate(MAKERS[target]()):
        for first in range(5):
            others = bytes(dice.choice((0, 0, 1, dice.randrange(256))) for _ in range(DIALS - 1))
            dials = bytes([first]) + others if first > 0 else bytes(DIALS)
            (folder / f"seed-{number}-{first}").write_bytes(content + dials)
