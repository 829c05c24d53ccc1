"""The server's share of a gesture in `warplab view`, for every panel."""

import json
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import programs
from exercise import Exercise, Setup, Study
from programs import BenchError
from records import Table
from tables import figure

WIDTH, HEIGHT = 1280, 720
MOVES = 15
WHOLE = f"width={WIDTH}&height={HEIGHT}"
# The page's first draft of a fractal or a scene has a quarter of each side, until it has seen
# that the engine needs none that small.
DRAFT = f"width={WIDTH // 4}&height={HEIGHT // 4}&draft=1"


@dataclass(frozen=True)
class Gesture:
    name: str
    # The query for the frame after each move.
    query: Callable[[int], str]
    # Whether the window sets the picture's size. Only such panels have a small draft.
    fills_window: bool = False
    runs_kernels: bool = True


@dataclass(frozen=True)
class Server:
    connection: HTTPConnection
    token: str


def gestures(photo: str) -> list[Gesture]:
    deep, diffuse = "panel=fractal&re=0&im=1", f"panel=diffuse&file={photo}"
    paint = "panel=heat&steps=0&strokes=200_4_9_9"
    return [
        Gesture("Pan a fractal", lambda move: f"panel=fractal&re={-0.5 + move / 100}", True),
        Gesture("Zoom at 1e-100", lambda move: f"{deep}&radius={1 + move}e-101", True),
        Gesture("Change ε, 100 steps", lambda move: f"{diffuse}&epsilon={0.01 + move / 1000}"),
        Gesture("Paint heat", lambda move: f"{paint}_{move}_60", runs_kernels=False),
        Gesture("Scrub the cat map, 684²", lambda move: f"panel=cat-map&steps={move + 1}"),
        Gesture("Orbit the ray tracer", lambda move: f"panel=raytrace&yaw={move}", True),
    ]


def post(server: Server, target: str, body: bytes = b"") -> bytes:
    try:
        server.connection.request("POST", target, body, {"Cookie": f"warplab={server.token}"})
        response = server.connection.getresponse()
        content = response.read()
    except (OSError, HTTPException) as error:
        raise BenchError(f"{target}: {error}") from error
    if response.status != 200:
        raise BenchError(f"{target}: {content.decode()}")
    return content


def medians(server: Server, gesture: Gesture, size: str) -> list[str]:
    """The server's and the kernels' milliseconds. The first move is a warm-up."""
    headers = []
    for move in range(1 + MOVES):
        content = post(server, "/frame?" + "&".join(filter(None, [gesture.query(move), size])))
        headers.append(json.loads(content[4 : 4 + int.from_bytes(content[:4], "little")]))
    keys = ("serverMs", "kernelMs")
    return [figure(statistics.median(header[key] for header in headers[1:])) for key in keys]


def cells(server: Server) -> list[list[str]]:
    pixels = bytes((at // 3 % WIDTH // 8 + at * at % 23) % 256 for at in range(3 * WIDTH * HEIGHT))
    photo = b"P6 %d %d 255 " % (WIDTH, HEIGHT) + pixels
    upload = json.loads(post(server, "/upload?panel=diffuse&name=photo.ppm", photo))
    rows = [["Gesture", "First draft (ms)", "Whole picture, as a PNG (ms)", "Its kernels (ms)"]]
    for gesture in gestures(upload["parameters"]["file"]):
        draft = medians(server, gesture, DRAFT)[0] if gesture.fills_window else ""
        whole, kernels = medians(server, gesture, WHOLE if gesture.fills_window else "")
        rows.append([gesture.name, draft, whole, kernels if gesture.runs_kernels else ""])
    return rows


def measure(setup: Setup, table: Table) -> None:
    command = [str(setup.warplab), "view", "--port", "0", "--device", "gpu"]
    server = programs.spawn(command, None, subprocess.PIPE)
    with server, programs.time_limit(server, programs.TIMEOUT_S):
        assert server.stdout and server.stderr
        url = server.stdout.readline().strip()
        if not url:
            raise programs.explain(server.wait(), server.stderr.read())
        table.cells = cells(Server(HTTPConnection(urlsplit(url).netloc), url.split("token=")[1]))
        programs.kill(server)


EXERCISE = Exercise(name="playground", studies=(Study("server", measure),))
