"""An invented crash whose app frames point into a measured input."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from random import Random
from uuid import UUID

from app import names
from inputs import Input

# The main thread, some busy workers and some idle ones: 250 frames in all.
THREAD_DEPTHS = (58, 34, 28, 24, 20, 18, 16, 14, 10, 8, 6, 5, 3, 2, 2, 2)
APP_FRAMES = 80
SYSTEM_IMAGES_ON_STACKS = 12
REGISTERS = (*(f"x{number}" for number in range(29)), "fp", "lr", "sp")


@dataclass(frozen=True)
class Image:
    path: str
    uuid: UUID
    address: int
    size: int

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Frame:
    image: Image
    offset: int
    # What the device knew: system frames come with a name and app frames do not.
    symbol: str | None = None
    symbol_offset: int = 0

    @property
    def address(self) -> int:
        return self.image.address + self.offset


@dataclass(frozen=True)
class Crash:
    """The first thread crashed, and the first image is the app. Frames run innermost first."""

    incident: UUID
    object_format: str
    threads: list[list[Frame]]
    images: list[Image]
    registers: dict[str, int]

    @property
    def app(self) -> Image:
        return self.images[0]


def _uuid(random: Random) -> UUID:
    return UUID(int=random.getrandbits(128))


def _app_image(source: Input, random: Random) -> Image:
    name = source.debug_file.name
    return Image(
        f"/private/var/containers/Bundle/Application/{str(_uuid(random)).upper()}/{name}.app/{name}",
        source.uuid,
        0x1_0000_0000 + 0x4000 * random.randrange(0x1000),
        source.code.stop - source.link_address,
    )


def _system_images(count: int) -> list[Image]:
    """The same in every crash, as on one release of the system."""
    random = Random(0)
    taken: set[str] = set()
    images = []
    address = 0x1_8000_0000
    for _ in range(count):
        name = names.unused(lambda: "".join(random.sample(names.NOUNS, 2)), taken)
        path = f"/System/Library/PrivateFrameworks/{name}.framework/{name}"
        images.append(Image(path, _uuid(random), address, 0x4000 * random.randint(2, 200)))
        address += images[-1].size
    return images


def _system_frame(random: Random, images: Sequence[Image]) -> Frame:
    image = random.choice(images[:SYSTEM_IMAGES_ON_STACKS])
    symbol = f"-[{names.class_name(random)} {names.selector(random)}]"
    offset = random.randrange(0x1000, image.size, 4)
    return Frame(image, offset, symbol, random.randrange(4, 0x800, 4))


def invent_crash(source: Input, sites: Sequence[int], image_count: int) -> Crash:
    """`sites` are link-time addresses: the faulting instruction, then calls. With fewer than
    APP_FRAMES of them, every stack is as much shorter."""
    random = Random(sites[0])
    app, system = _app_image(source, random), _system_images(image_count - 1)
    depths = (ceil(depth * len(sites) / APP_FRAMES) for depth in THREAD_DEPTHS)
    threads = [[_system_frame(random, system) for _ in range(depth)] for depth in depths]

    fault, *calls = (site - source.link_address for site in sites)
    threads[0][0] = Frame(app, fault)
    callers = [(frames, depth) for frames in threads for depth in range(1, len(frames))]
    for (frames, depth), call in zip(random.sample(callers, len(calls)), calls, strict=True):
        frames[depth] = Frame(app, call + source.instruction_alignment)

    registers = {name: random.getrandbits(random.choice((4, 36))) for name in REGISTERS}
    registers |= {"lr": threads[0][1].address, "pc": threads[0][0].address, "cpsr": 0x6000_1000}
    return Crash(_uuid(random), source.object_format, threads, [app, *system], registers)
