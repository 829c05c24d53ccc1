"""The scenes of `warplab bench raytrace`, as arrays for the peer and as files for warplab."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from timing import Floats

SOURCE = Path(__file__).resolve().parents[3] / "host" / "app" / "raytrace" / "bench.toml"
RINGS, SIDES, THICKNESS = 1024, 128, 0.36


@dataclass(frozen=True)
class Scene:
    """Each table has a row for each part, which `raytrace_load` in raytrace.cu describes."""

    file: Path
    shapes: str
    view: Floats
    lights: Floats
    materials: Floats
    planes: Floats
    spheres: Floats
    triangles: Floats


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def knot() -> tuple[Floats, Floats, NDArray[np.int64]]:
    """The positions, normals and faces of the tube in host/app/raytrace/bench.rs."""
    angle = np.arange(RINGS) * 2 * np.pi / RINGS
    radius, height = 2 + 0.7 * np.cos(5 * angle), 1 + 0.6 * np.sin(5 * angle)
    spine = np.stack([radius * np.cos(2 * angle), height, radius * np.sin(2 * angle)], axis=-1)
    along = unit(np.roll(spine, -1, axis=0) - np.roll(spine, 1, axis=0))[:, None]
    across = unit(np.cross(along, [0.0, 1.0, 0.0]))
    turn = (np.arange(SIDES) * 2 * np.pi / SIDES)[:, None]
    normals = across * np.cos(turn) + np.cross(across, along) * np.sin(turn)
    positions = spine[:, None] + THICKNESS * normals

    a = np.arange(RINGS * SIDES, dtype=np.int64).reshape(RINGS, SIDES)
    b, c, d = (np.roll(a, shift, axis=(0, 1)) for shift in ((-1, 0), (0, -1), (-1, -1)))
    faces = np.stack([a, b, c, c, b, d], axis=-1).reshape(-1, 3)
    return positions.reshape(-1, 3), normals.reshape(-1, 3), faces


def write_obj(path: Path, positions: Floats, normals: Floats, faces: NDArray[np.int64]) -> None:
    with path.open("w") as file:
        np.savetxt(file, positions, fmt="v %.9g %.9g %.9g")
        np.savetxt(file, normals, fmt="vn %.9g %.9g %.9g")
        np.savetxt(file, np.repeat(faces + 1, 2, axis=1), fmt="f %d//%d %d//%d %d//%d")


def load(case: str) -> Scene:
    """The files of the mesh go into the current folder."""
    text = SOURCE.read_text(encoding="utf-8")
    scene = tomllib.loads(text)
    names = list(scene["material"])
    black = [0, 0, 0]
    defaults = {"emission": black, "specular": black, "shininess": 32, "reflectivity": 0}

    def table(parts: list[dict[str, Any]], *keys: str) -> Floats:
        def field(part: dict[str, Any], key: str) -> Floats:
            value = (defaults | part).get(key, 0)
            return np.array(names.index(value) if key == "material" else value, np.float32, ndmin=1)

        return np.array([np.concatenate([field(part, key) for key in keys]) for part in parts])

    spheres = table(scene["sphere"], "center", "radius", "material")
    file, shapes = SOURCE, f"{len(spheres)} spheres"
    triangles: Floats = np.empty((0, 19), np.float32)
    if case == "mesh":
        positions, normals, faces = knot()
        material = scene["sphere"][0]["material"]
        columns = [vectors[faces].reshape(-1, 9) for vectors in (positions, normals)]
        triangles = np.hstack([*columns, np.full((len(faces), 1), names.index(material))])
        file, shapes, spheres = Path("mesh.toml"), f"{len(faces)} triangles", spheres[:0]
        write_obj(Path("knot.obj"), positions, normals, faces)
        mesh = f'mesh = [{{ file = "knot.obj", material = "{material}" }}]'
        file.write_text(re.sub(r"(?ms)^sphere = \[.*?^\]", mesh, text), encoding="utf-8")

    looks = "emission", "reflectivity", "color", "scatter", "specular", "shininess"
    return Scene(
        file,
        shapes,
        table([scene | scene["camera"]], "position", "look_at", "fov", "background", "ambient"),
        table(scene["light"], "position", "color"),
        table(list(scene["material"].values()), *looks),
        table(scene["plane"], "point", "normal", "material"),
        spheres,
        triangles.astype(np.float32),
    )
