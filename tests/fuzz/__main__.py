"""Damages small files and reads them. Each must work or be refused in one line, quickly and in little memory.

python -m tests.fuzz {vocabularies,corpora,weights,requests} [SECONDS] [FIRST_SEED]

The cases run in a second process, so that a crash or a hang in native code is reported with its seed too.
"""

import faulthandler
import multiprocessing
import resource
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

from tests.fuzz.targets import TARGETS, attempt

SLOW_SECONDS = 3  # of CPU time, for one case
HUNG_SECONDS = 60
MOST_KILOBYTES = 1_000_000
ALLOWED_BYTES = 4 << 30  # past this an allocation fails, which spares the machine


def work(target, scratch, deadline, seed, opened, findings):
    """Runs cases from `seed` on. It ends early, with an error status, after one that took too much memory."""
    resource.setrlimit(resource.RLIMIT_DATA, (ALLOWED_BYTES, ALLOWED_BYTES))
    warnings.simplefilter("error")
    faulthandler.enable()
    places, first = set(), seed.value  # the first case is slow, as it makes the samples
    while time.time() < deadline:
        faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
        start = time.process_time()
        try:
            opened.value += attempt(target, seed.value, Path(scratch))
            spent = time.process_time() - start
            assert spent < SLOW_SECONDS or seed.value == first, f"took {spent:.1f} s"
        except BaseException as error:  # a panic in Rust is no Exception
            if isinstance(error, KeyboardInterrupt):
                raise
            findings.value += 1
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (place.filename, place.lineno) not in places or place.filename == __file__:
                print(f"seed {seed.value}: {traceback.format_exc(-5)}", file=sys.stderr)
            places.add((place.filename, place.lineno))
        if (peak := resource.getrusage(resource.RUSAGE_SELF).ru_maxrss) > MOST_KILOBYTES:
            sys.exit(f"took {peak // 1000:,} MB")
        seed.value += 1


def main(target, seconds=600, first=0):
    context, deadline = multiprocessing.get_context("fork"), time.time() + seconds
    seed, opened, findings = (context.RawValue("q", start) for start in (first, 0, 0))
    with tempfile.TemporaryDirectory() as scratch:
        while time.time() < deadline:
            worker = context.Process(target=work, args=(target, scratch, deadline, seed, opened, findings))
            worker.start()
            worker.join()
            if worker.exitcode:
                print(f"seed {seed.value}: the process ended with status {worker.exitcode}", file=sys.stderr)
                seed.value, findings.value = seed.value + 1, findings.value + 1
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(
        f"{seed.value - first:,} cases in {spent:.0f} s of CPU time: "
        f"{opened.value:,} were read, and {findings.value:,} went wrong"
    )
    return bool(findings.value)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
