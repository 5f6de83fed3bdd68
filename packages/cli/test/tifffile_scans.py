"""`write DIR` saves scans with tifffile. `read DIR` prints what it finds in each scan's mosaic."""
import json
import sys
from pathlib import Path

import numpy as np
import tifffile

mode, folder = sys.argv[1], Path(sys.argv[2])
WIDTH, HEIGHT = 290, 80
CORNERS = [(0, 0), (250, 0), (0, 60), (250, 60)]
# Slices, channels, rows and columns. The first slice is empty.
noise = np.random.default_rng(1).integers(0, 1000, (2, 2, 141, 541))
SPECIMEN = (noise[..., 1:, 1:] + noise[..., :-1, 1:] + noise[..., 1:, :-1]).astype("u2")
SPECIMEN[0] = [[[7]], [[9]]]
GREY = SPECIMEN[1, 0]
GREEN = np.outer([0, 257, 0], np.arange(256)).astype("u2")
MAGENTA = np.outer([1, 0, 1], np.arange(256)).astype("u1")


def ome(axes, x=None, y=None):
    metadata = {"axes": axes, "PhysicalSizeX": 250, "PhysicalSizeY": 250, "Channel": {"Name": ["DAPI", "α & β"]}}
    metadata |= {"PhysicalSizeXUnit": "nm", "PhysicalSizeYUnit": "nm"}
    if x is not None:
        # This stage's x runs against the camera's, and it is a little off.
        metadata["Plane"] = {"PositionX": [900 - x / 4.1] * 2, "PositionY": [y / 4] * 2}
    return metadata


def micro_manager(x, y):
    """Every file describes all, knows itself only by its name, and has a second description for ImageJ."""
    images = "".join(
        f'<Image><Pixels SizeX="{WIDTH}" SizeY="{HEIGHT}" PhysicalSizeX="2"><TiffData><UUID FileName="{tile}.tif">'
        f'urn:uuid:{tile}</UUID></TiffData><Plane PositionX="{2 * left}" PositionY="{2 * top}"/></Pixels></Image>'
        for tile, (left, top) in enumerate(CORNERS)
    )
    return dict(description=f"<OME>{images}</OME>", ome=False, metadata=None, extratags=[(271, "s", 0, "ImageJ=1.51\n", True)])


SLICES_FIRST = "ImageJ=1.51\nimages=4\nchannels=2\nslices=2\norder=zct\n"
IMAGEJ = {"axes": "ZCYX", "unit": "um", "spacing": 3, "LUTs": [MAGENTA, (GREEN >> 8).astype("u1")]}
# For each scan: the mosaic, how a cut of it is stored, and tifffile's options for a tile at (x, y).
SCANS = {
    "imagej": (SPECIMEN, None, lambda x, y: dict(imagej=True, resolution=(2, 2), metadata=IMAGEJ)),
    "ome": (SPECIMEN, lambda cut: cut.swapaxes(0, 1), lambda x, y: dict(ome=True, metadata=ome("CZYX"))),
    "stage": (SPECIMEN[1], None, lambda x, y: dict(ome=True, metadata=ome("CYX", x, y))),
    "samples": (SPECIMEN[1], None, lambda x, y: dict(photometric="minisblack", planarconfig="separate")),
    "manager": (GREY, None, micro_manager),
    "order": (SPECIMEN, lambda cut: cut.swapaxes(0, 1), lambda x, y: dict(description=SLICES_FIRST, metadata=None)),
    "four": (np.concatenate(SPECIMEN), None, lambda x, y: dict(photometric="rgb", planarconfig="separate")),
    "white": (GREY, None, lambda x, y: dict(photometric="miniswhite")),
    "table": ((GREY // 12).astype("u1"), None, lambda x, y: dict(photometric="palette", colormap=GREEN)),
    "signed": (GREY.astype("i2") - 1500, None, lambda x, y: dict(bigtiff=True, byteorder=">")),
}


def write():
    for name, (picture, store, options) in SCANS.items():
        (folder / name).mkdir()
        for tile, (x, y) in enumerate(CORNERS):
            cut = picture[..., y : y + HEIGHT, x : x + WIDTH]
            tifffile.imwrite(folder / name / f"{tile}.tif", store(cut) if store else cut, **options(x, y))
            if name == "manager":
                # tifffile writes no tag twice, so the second description gets its number afterwards.
                with tifffile.TiffFile(folder / name / f"{tile}.tif", mode="r+b") as file:
                    file.filehandle.seek(file.pages[0].tags[271].offset)
                    file.filehandle.write((270).to_bytes(2, "little"))
    with tifffile.TiffWriter(folder / "series.ome.tif") as file:
        for x, y in CORNERS:
            file.write(SPECIMEN[1, :, y : y + HEIGHT, x : x + WIDTH], metadata=ome("CYX", x, y))


def read(name):
    picture = SCANS["stage" if name == "series" else name][0]
    with tifffile.TiffFile(folder / f"{name}.tif") as file:
        levels, page = [level.asarray() for level in file.series[0].levels], file.pages[0]
        halved = picture.reshape(*picture.shape[:-2], 70, 2, 270, 2).mean((-1, -3))
        found = {
            "isEqual": levels[0].dtype == picture.dtype and np.array_equal(levels[0], picture),
            "isPyramid": page.is_tiled and len(levels) == 2 and np.array_equal(levels[1], np.floor(halved + 0.5)),
            "axes": file.series[0].axes,
            "photometric": page.photometric.name,
            "brightest": None if page.colormap is None else page.colormap[:, -1].tolist(),
        }
        return found | (tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"] if file.is_ome else {})


if mode == "write":
    write()
else:
    print(json.dumps({name: read(name) for name in [*SCANS, "series"]}))
