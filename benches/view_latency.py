"""The server's share of a gesture in `warplab view`, for every panel. It needs only Python."""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from http.client import HTTPConnection
from urllib.parse import urlsplit

WIDTH, HEIGHT = 1280, 720
# The page's first pass of a fractal or a scene has a quarter of each side, until it has seen
# that the engine needs no draft that small.
SIZES = {
    "first pass": f"width={WIDTH // 4}&height={HEIGHT // 4}&draft=1",
    "full, JPEG": f"width={WIDTH}&height={HEIGHT}&draft=1",
    "full, PNG": f"width={WIDTH}&height={HEIGHT}",
}
FORMATS = {"JPEG": "draft=1", "PNG": ""}

# A gesture's name, its request at each move, and the passes to time.
Gesture = tuple[str, Callable[[int], str], dict[str, str]]


def gestures(photo: str) -> list[Gesture]:
    deep = "re=0&im=1&radius"
    return [
        ("fractal, pan", lambda move: f"panel=fractal&re={-0.5 + move / 100}", SIZES),
        ("fractal, zoom at 1e-100", lambda move: f"panel=fractal&{deep}={1 + move}e-101", SIZES),
        (
            "diffusion, 100 steps, ε",
            lambda move: f"panel=diffuse&file={photo}&epsilon={0.01 + move / 1000}",
            FORMATS,
        ),
        (
            "heat, paint",
            lambda move: f"panel=heat&steps=0&strokes=200_4_9_9_{move}_60",
            {"PNG": ""},
        ),
        ("heat, play", lambda move: f"panel=heat&steps={64 + move}", {"PNG": ""}),
        ("cat map 684², K", lambda move: f"panel=cat-map&steps={move + 1}", FORMATS),
        ("ray tracer, orbit", lambda move: f"panel=raytrace&yaw={move}", SIZES),
    ]


def post(connection: HTTPConnection, target: str, body: bytes = b"") -> bytes:
    connection.request("POST", target, body)
    response = connection.getresponse()
    content = response.read()
    if response.status != 200:
        raise SystemExit(f"error: {target}: {content.decode()}")
    return content


def measure(connection: HTTPConnection, query: str) -> list[float]:
    """The kernel's, the server's and the round trip's milliseconds, and the kilobytes."""
    start = time.perf_counter()
    content = post(connection, f"/frame?{query}")
    trip = 1e3 * (time.perf_counter() - start)
    header = json.loads(content[4 : 4 + int.from_bytes(content[:4], "little")])
    return [header["kernelMs"], header["serverMs"], trip, len(content) / 1e3]


def report(connection: HTTPConnection, moves: int, only: str) -> None:
    pixels = bytes((at // 3 % WIDTH // 8 + at * at % 23) % 256 for at in range(3 * WIDTH * HEIGHT))
    photo = b"P6 %d %d 255 " % (WIDTH, HEIGHT) + pixels
    upload = json.loads(post(connection, "/upload?panel=diffuse&name=photo.ppm", photo))
    print(f"Medians of {moves} moves at {WIDTH}×{HEIGHT}, after one to warm up.\n")
    print("| Gesture | Pass | Kernel, ms | Server, ms | Round trip, ms | kB |")
    print("|---|---|---|---|---|---|")
    for name, request, passes in gestures(upload["parameters"]["file"]):
        for label, extra in passes.items() if only in name else ():
            runs = [measure(connection, f"{request(move)}&{extra}") for move in range(moves + 1)]
            medians = [statistics.median(column) for column in zip(*runs[1:], strict=True)]
            cells = [name, label, *(f"{median:.2f}" for median in medians[:3]), f"{medians[3]:.0f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warplab", default="target/release/warplab", help="the program")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--moves", type=int, default=15)
    parser.add_argument("--only", default="", help="a part of a gesture's name")
    arguments = parser.parse_args()
    command = [arguments.warplab, "view", "--port", "0", "--device", arguments.device]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip() if server.stdout else ""
            if not url:
                raise SystemExit("error: the server did not start")
            report(HTTPConnection(urlsplit(url).netloc), arguments.moves, arguments.only)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
