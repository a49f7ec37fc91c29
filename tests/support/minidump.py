"""Writes minidumps, as Breakpad, Crashpad and Windows lay them out."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from support.builder import Image

PLATFORMS = {"windows": 2, "macos": 0x8101, "ios": 0x8102, "linux": 0x8201, "android": 0x8203}
THREADS, MODULES, MEMORY, EXCEPTION, SYSTEM, MEMORY_64, MISC, THREAD_NAMES = (
    3,
    4,
    5,
    6,
    7,
    9,
    15,
    24,
)
BREAKPAD_INFO, ASSERTION, CRASHPAD_INFO = 0x47670001, 0x47670002, 0x43500001
TIME = 1_700_000_000


@dataclass(frozen=True)
class Processor:
    number: int
    context_size: int
    flags: int
    flags_offset: int
    word: str
    first_offset: int
    registers: Sequence[str]


def _numbered(prefix: str, first: int, end: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(first, end)]


_X86 = ["edi", "esi", "ebx", "edx", "ecx", "eax", "ebp", "eip", "cs", "eflags", "esp"]
_X86_64 = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *_numbered("r", 8, 16), "rip"]
_ARM = [*_numbered("r", 0, 11), "fp", "r12", "sp", "lr", "pc"]
_ARM64 = [*_numbered("x", 0, 29), "fp", "lr", "sp", "pc"]
PROCESSORS = {
    "x86": Processor(0, 716, 0x1003F, 0, "I", 156, _X86),
    "x86_64": Processor(9, 1232, 0x10000F, 48, "Q", 120, _X86_64),
    "arm": Processor(5, 368, 0x40000006, 0, "I", 4, _ARM),
    "arm64": Processor(12, 912, 0x400007, 0, "Q", 8, _ARM64),
    "arm64_old": Processor(0x8003, 796, 0x80000006, 0, "Q", 8, _ARM64),
}


@dataclass
class Thread:
    id: int
    registers: Mapping[str, int]
    stack_address: int = 0
    stack: bytes = b""
    name: str = ""


@dataclass
class Module:
    path: str
    address: int
    size: int
    codeview: bytes = b""
    timestamp: int = 0


@dataclass
class Fault:
    thread: int
    code: int
    flags: int = 0
    address: int = 0
    parameters: Sequence[int] = ()
    registers: Mapping[str, int] | None = None


def elf_codeview(build_id: bytes) -> bytes:
    return b"LEpB" + build_id


def pdb_codeview(guid: UUID, age: int, name: str) -> bytes:
    """Mach-O images have this form too, with an age of 0."""
    return b"RSDS" + guid.bytes_le + struct.pack("<I", age) + name.encode() + b"\0"


def counted(entries: Sequence[bytes]) -> bytes:
    return struct.pack("<I", len(entries)) + b"".join(entries)


@dataclass
class Minidump:
    """`streams` adds to those that the other fields make, or replaces them."""

    arch: str = "x86_64"
    os: str = "linux"
    threads: Sequence[Thread] = ()
    modules: Sequence[Module] = ()
    fault: Fault | None = None
    version: tuple[int, int, int] = (1, 2, 3)
    build: str = ""
    streams: dict[int, bytes] = field(default_factory=dict)
    data: bytearray = field(default_factory=lambda: bytearray(32))

    def place(self, contents: bytes) -> int:
        self.data += bytes(-len(self.data) % 8) + contents
        return len(self.data) - len(contents)

    def location(self, contents: bytes) -> bytes:
        return struct.pack("<II", len(contents), self.place(contents) if contents else 0)

    def string(self, text: str, encoding: str = "utf-16-le") -> int:
        encoded = text.encode(encoding, "surrogatepass")
        return self.place(struct.pack("<I", len(encoded)) + encoded + b"\0\0")

    def _context(self, registers: Mapping[str, int] | None) -> bytes:
        if registers is None:
            return self.location(b"")
        cpu = PROCESSORS[self.arch]
        context = bytearray(cpu.context_size)
        values = [registers.get(name, 0) for name in cpu.registers]
        struct.pack_into("<I", context, cpu.flags_offset, cpu.flags)
        struct.pack_into(f"<{len(values)}{cpu.word}", context, cpu.first_offset, *values)
        return self.location(bytes(context))

    def _thread(self, thread: Thread) -> bytes:
        head = struct.pack("<I20xQ", thread.id, thread.stack_address)
        return head + self.location(thread.stack) + self._context(thread.registers)

    def _module(self, module: Module) -> bytes:
        name = self.string(module.path)
        head = struct.pack("<QI4xII52x", module.address, module.size, module.timestamp, name)
        return head + self.location(module.codeview) + bytes(24)

    def _exception(self, fault: Fault) -> bytes:
        count = len(fault.parameters)
        head = struct.pack(
            "<I4xII8xQI4x", fault.thread, fault.code, fault.flags, fault.address, count
        )
        parameters = struct.pack(f"<{count}Q", *fault.parameters).ljust(120, b"\0")
        return head + parameters + self._context(fault.registers)

    def _system(self) -> bytes:
        numbers = (*self.version, PLATFORMS[self.os], self.string(self.build))
        return struct.pack("<H6x5I28x", PROCESSORS[self.arch].number, *numbers)

    def to_bytes(self) -> bytes:
        names = [struct.pack("<IQ", t.id, self.string(t.name)) for t in self.threads if t.name]
        streams = {
            SYSTEM: self._system(),
            THREADS: counted([self._thread(thread) for thread in self.threads]),
            THREAD_NAMES: counted(names),
            MODULES: counted([self._module(module) for module in self.modules]),
            **({EXCEPTION: self._exception(self.fault)} if self.fault else {}),
            **self.streams,
        }
        entries = [struct.pack("<I", kind) + self.location(data) for kind, data in streams.items()]
        directory = self.place(b"".join(entries))
        struct.pack_into("<4sIII4xI", self.data, 0, b"MDMP", 0xA793, len(entries), directory, TIME)
        return bytes(self.data)


def crash_in(image: Image, *symbols: str, fault_address: int = 0x10) -> Minidump:
    """A macOS dump of an arm64 image, with a chain of frame records through these functions."""
    base, stack = 0x104000000, 0x16F000000
    pc, *callers = (base + image.offset(name) + 4 for name in symbols)
    records = [struct.pack("<QQ", stack + 16 * i, caller) for i, caller in enumerate(callers, 1)]
    thread = Thread(7, {"pc": pc, "sp": stack, "fp": stack}, stack, b"".join(records) + bytes(16))
    codeview = pdb_codeview(image.uuid, 0, image.name)
    module = Module(f"/Applications/{image.name}", base, image.text_size, codeview)
    return Minidump("arm64", "macos", [thread], [module], Fault(7, 1, 1, fault_address))
