"""Compile each header alone, then run the C drivers of this folder under the sanitizers, or fuzz them.

python tests/native/run.py [DRIVER...]
python tests/native/run.py --arm [DRIVER...]              (needs aarch64-linux-gnu-gcc and qemu-aarch64)
python tests/native/run.py --fuzz SECONDS [DRIVER...]     (needs clang and its libFuzzer)
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
NATIVE = HERE.parents[1] / "native"
COMMON = [
    "-std=c11",
    "-O1",
    "-g",
    "-Wall",
    "-Wextra",
    "-Wshadow",
    "-Wpedantic",
    "-Werror",
    "-ffp-contract=off",
]
COMMON += ["-DTE_TEST_ALLOCATOR", f"-I{NATIVE / 'src'}", f"-I{NATIVE / 'include'}", "-pthread"]
MEMORY = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
BUILDS = {  # name: flags, and the drivers that it is for (None for all)
    "vector": (MEMORY, None),
    "portable": ([*MEMORY, "-DTE_PORTABLE"], {"scan", "models"}),
    "threads": (["-fsanitize=thread"], {"threads"}),
}
# AddressSanitizer does not run under qemu, and the other one needs no library if it only traps.
ARM = ["-O2", "-static", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]


def build(compiler, flags, drivers, folder):
    """The drivers as programs. The core is compiled once for them all."""
    folder.mkdir(exist_ok=True)
    subprocess.run([compiler, *COMMON, *flags, "-c", *NATIVE.glob("src/*/*.c")], cwd=folder, check=True)
    for driver in drivers:
        sources = [HERE / f"{driver}.c", *folder.glob("*.o")]
        subprocess.run([compiler, *COMMON, *flags, *sources, "-lm", "-o", folder / driver], check=True)
    return [folder / driver for driver in drivers]


def run_each(name, programs, launcher):
    results = []
    for program in programs:
        done = subprocess.run([*launcher, program], stdout=subprocess.PIPE, text=True)
        print(f"{program.name} ({name}): {'FAILED' if done.returncode else done.stdout.strip()}", flush=True)
        results.append(done.returncode == 0)
    return results


def check(name, drivers, scratch):
    flags, meant_for = BUILDS[name]
    drivers = [driver for driver in drivers if meant_for is None or driver in meant_for]
    programs = build(os.environ.get("CC", "cc"), flags, drivers, scratch / name) if drivers else ()
    # Older sanitizers cannot cope with the address randomization of newer kernels.
    return run_each(name, programs, ["setarch", "-R"] if sys.platform == "linux" else [])


def check_headers():
    """A header that compiles alone does not depend on what was included before it."""
    headers, results = sorted(NATIVE.rglob("*.h")), []
    for header in headers:
        command = [os.environ.get("CC", "cc"), *COMMON, "-fsyntax-only", "-xc", "-"]
        results.append(subprocess.run(command, input=f'#include "{header}"\n', text=True).returncode == 0)
    print(f"headers: {results.count(True)} of {len(headers)} compile alone", flush=True)
    return all(results)


def fuzz(drivers, seconds, scratch):
    flags = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", "-DTE_FUZZ"]
    options = [f"-max_total_time={seconds}", "-max_len=4096", "-len_control=0", "-timeout=20"]
    return [subprocess.run([p, *options]).returncode == 0 for p in build("clang", flags, drivers, scratch)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fuzz", type=int, metavar="SECONDS")
    parser.add_argument("--arm", action="store_true", help="cross-compile for 64-bit ARM, and run under qemu")
    parser.add_argument("drivers", nargs="*", default=sorted(path.stem for path in HERE.glob("*.c")))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        if arguments.fuzz:
            results = fuzz(arguments.drivers, arguments.fuzz, Path(scratch))
        elif arguments.arm:
            programs = build("aarch64-linux-gnu-gcc", ARM, arguments.drivers, Path(scratch))
            results = run_each("ARM", programs, ["qemu-aarch64"])
        else:
            runs = pool.map(lambda name: check(name, arguments.drivers, Path(scratch)), BUILDS)
            results = [check_headers(), *(result for run in runs for result in run)]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
