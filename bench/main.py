# SPDX-License-Identifier: GPL-2.0-only
"""Plans a run, has COMMAND follow the plan, and prints the report. "run" starts this."""

import argparse
import re
import sys
from pathlib import Path

from af_alg import AfAlg
from blake2 import Blake2b
from files import FileMounts, FileReads
from folder import Folder
from fpu import Fpu
from fsverity import Batches
from ima import ImaMeasure
from large import LargeFile
from library import Bao, Crates, Parallel
from loaders import FileLoaders, ImageLoaders
from provider import OpensslSpeed
from reads import DeviceReads, MountReads
from scatter import Scattered
from seal import SealFrom
from section import TOP, Results, Section, output
from speed import Speed, speeds
from verity import VerityFormat, VerityRead
from width import Width

# The keys start the sections' lines of output.
SECTIONS: dict[str, type[Section]] = {
    "speed": Speed,
    "scattered": Scattered,
    "width": Width,
    "crates": Crates,
    "fpu": Fpu,
    "afalg": AfAlg,
    "format": VerityFormat,
    "openssl": OpensslSpeed,
    "read": VerityRead,
    "device": DeviceReads,
    "mount": MountReads,
    "files": FileReads,
    "loaders": FileLoaders,
    "image-loaders": ImageLoaders,
    "sealed": FileMounts,
    "large": LargeFile,
    "folder": Folder,
    "seal": SealFrom,
    "batch": Batches,
    "ima": ImaMeasure,
    "parallel": Parallel,
    "bao": Bao,
    "blake2b": Blake2b,
}

MACHINES = {"host": "Linux", "uml": "User-Mode Linux"}


def cpu_name() -> str:
    info = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "CPU part" in info:
        return f"An ARM CPU (implementer {info['CPU implementer']}, part {info['CPU part']})"
    name = info.get("model name", "An unnamed CPU")
    # A hypervisor may hide all of the name but the brand.
    return (
        f"{name} (family {info['cpu family']}, model {info['model']})" if "model" in info else name
    )


def upstream_version() -> str:
    header = Path(output(TOP / "scripts/crate", "blake3"), "c/blake3.h").read_text()
    return str(re.findall(r'VERSION_STRING "(.*)"', header)[0])


def choose(words: list[str], machine: str, dir: Path) -> dict[str, Section]:
    names = list(dict.fromkeys(name for kind in SECTIONS.values() for name in kind.names()))
    for word in words:
        if not any(name.startswith(word) for name in names):
            sys.exit(f"bench: no row starts with '{word}'. The rows are: {' '.join(names)}")
    return {
        key: kind(machine, dir, rows)
        for key, kind in SECTIONS.items()
        if (rows := [name for name in kind.names() if name.startswith(tuple(words) or "")])
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in "--machine", "--dir", "--rows", "--chart":
        parser.add_argument(option, required=True)
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()

    dir = Path(args.dir)
    sections = choose(args.rows.split(), args.machine, dir)
    (dir / "plan").write_text("".join(f"{line}\n" for s in sections.values() for line in s.plan()))

    results: dict[str, Results] = {key: {} for key in ["kernel", *SECTIONS]}
    for line in output(*args.command, cwd=dir).splitlines():
        key, row, driver, *values = line.split()
        results[key].setdefault(row, {}).setdefault(driver, []).append(values)

    [release] = results["kernel"]["release"]
    kernel = MACHINES.get(args.machine, "emulated (so the times mean nothing) Linux")
    title = f"{cpu_name()}, {kernel} {release}"
    print(f"{title}. Upstream is the C and assembly of the `blake3` crate {upstream_version()}.")
    for key, section in sections.items():
        for paragraph in section.report(results[key]):
            print(f"\n{paragraph}", flush=True)

    if args.chart:
        # Only now, as matplotlib takes a second to load.
        from chart import draw

        if draw(args.chart, title, speeds(results["speed"])):
            print(f"The chart is in {args.chart}", file=sys.stderr)


if __name__ == "__main__":
    main()
