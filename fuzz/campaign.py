"""Runs one target, and keeps its corpus, its findings and its totals between runs."""

import json
import os
import re
import subprocess
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import dictionaries

MIN_SECONDS = 300
# Coverage has stopped growing when this much processor time has added less than this share to it.
STILL_SECONDS, STILL_GROWTH = 60, 0.002

LIMITS = ("-timeout=10", "-rss_limit_mb=2048", "-malloc_limit_mb=512")
# Slow inputs are mutated less often, or a few of them would take most of the time.
SEARCH = ("-entropic_scale_per_exec_time=1", "-reload=0", "-print_funcs=0")
SANITIZERS = {
    "ASAN_OPTIONS": "quarantine_size_mb=32:malloc_context_size=4:detect_stack_use_after_return=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "ASAN_SYMBOLIZER_PATH": "/usr/bin/llvm-symbolizer-19",
}
STATUS = re.compile(r"^#(\d+)\s+(\w+)\s+cov: (\d+)", re.MULTILINE)
TARGETS = Path(__file__).resolve().parent / "targets"


@dataclass
class Totals:
    seconds: float = 0
    runs: int = 0
    edges: int = 0
    grew_at: float = 0  # `seconds`, when coverage last grew

    @property
    def is_done(self) -> bool:
        return self.seconds >= max(MIN_SECONDS, self.grew_at + STILL_SECONDS)


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Campaign:
    def __init__(self, program: Path, folder: Path):
        self.name, self.program = program.name, program
        self.seeds, self.corpus = folder / "seeds", folder / "corpus"
        self.findings, self.log = folder / "findings", folder / "log"
        self.dictionary, self.symbols = folder / "dictionary", folder.parent / "symbols"
        self.totals_file = folder / "totals.json"
        self.totals = Totals()
        if self.totals_file.exists():
            self.totals = Totals(**json.loads(self.totals_file.read_text()))

    def replay(self) -> bool:
        """Runs each seed once. False after a finding."""
        return self._start("-runs=0", self.seeds).wait() == 0

    def fuzz(self, until: float | None) -> bool:
        """Goes on until it is done, or has had `until` seconds in all. False after a finding."""
        if self._has_had_enough(until):
            return True
        words = self.dictionary
        options = [f"-dict={words}"] if dictionaries.write(self.name, words) else []
        process = self._start(*options, *SEARCH, self.corpus, self.seeds)
        try:
            return self._follow(process, until)
        finally:
            process.terminate()
            process.wait()

    def _has_had_enough(self, until: float | None) -> bool:
        return self.totals.is_done if until is None else self.totals.seconds >= until

    def _start(self, *arguments: str | Path) -> subprocess.Popen[bytes]:
        for folder in (self.corpus, self.findings):
            folder.mkdir(parents=True, exist_ok=True)
        with self.log.open("w") as log:
            return subprocess.Popen(
                [self.program, *LIMITS, f"-artifact_prefix={self.findings}/", *arguments],
                env=SANITIZERS | {"FUZZ_SYMBOLS": str(self.symbols)} | os.environ,
                stdout=log,
                stderr=log,
            )

    def _follow(self, process: subprocess.Popen[bytes], until: float | None) -> bool:
        totals = self.totals
        earlier_seconds, earlier_runs = totals.seconds, totals.runs
        level = None  # the coverage when it last grew; unknown while the corpus is being read
        with self.log.open(errors="replace") as log:
            while level is None or not self._has_had_enough(until):
                totals.seconds = earlier_seconds + processor_seconds(process.pid)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(timeout=1)
                for runs, event, edges in STATUS.findall(log.read()):
                    totals.runs, totals.edges = earlier_runs + int(runs), int(edges)
                    # Reading the corpus again is no search, so the still time starts after it.
                    if event == "INITED" or (level and totals.edges >= level * (1 + STILL_GROWTH)):
                        level, totals.grew_at = totals.edges, totals.seconds
                if process.returncode is not None:
                    totals.grew_at = totals.seconds  # what lies behind the fault is still unseen
                self._save()
                if process.returncode is not None:
                    return False
        return True

    def _save(self) -> None:
        draft = self.totals_file.with_suffix(".new")
        draft.write_text(json.dumps(asdict(self.totals)))
        draft.replace(self.totals_file)
