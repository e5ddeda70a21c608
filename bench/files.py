# SPDX-License-Identifier: GPL-2.0-only
"""The sections that read and mount verified files. reads/time_files.py takes the times."""

import shutil
from collections.abc import Iterator

from reads import CPUS, FILE_SIZE, LEFT_OUT, medians
from rows import GIB, KIB, MIB
from section import TOOL, TOP, Results, Section, has_flag, output, table
from speed import ratio
from verity import prepare

PEERS = {"files": "Verified files", "plain": "Unverified", "sha-ni": "SHA-NI"}
PEERS |= {"two-way": "Two-way"}
# What is timed, and the bytes that it reads. Then the least that our speed may be on one CPU,
# with AVX-512 and without: over an unverified read, and over SHA-NI.
WORKS = {
    "`read`, uncached": ("read", FILE_SIZE, (0.65, 0.5), (2.2, 1.7)),
    "`read`, cached": ("cached", FILE_SIZE, (0.95, 0.95), ()),
    "`mmap`, uncached": ("touch_pages", FILE_SIZE, (), ()),
    "Random 4 KiB, uncached": ("read_at_random", 1000 * 4 * KIB, (), ()),
}


class FileReads(Section):
    NAMES = ["files-read"]

    def report(self, results: Results) -> Iterator[str]:
        yield "## Reading verified files, GB/s"
        if self.machine != "uml" or not has_flag("sha_ni"):
            yield LEFT_OUT
            return
        prepare(self.dir / "file", FILE_SIZE)
        shutil.copy(TOOL, self.dir)
        yield (
            f"A file of {FILE_SIZE // MIB} MiB on ext4 on `brd`, in patched Linux 7.3. SHA-NI and"
            " two-way SHA-NI are under fs-verity. The ratios are those of verified files."
        )
        for cpus in CPUS:
            us = medians(cpus, self.dir, "time_files.py", "reads")
            body = []
            for title, (work, size, over_plain, over_sha) in WORKS.items():
                speed = {way: size / us[f"{work} {way}"] / 1000 for way in PEERS}
                ratios = [
                    ratio(speed["files"] / speed["plain"], over_plain * (cpus == 1)),
                    ratio(speed["files"] / speed["sha-ni"], over_sha * (cpus == 1)),
                    ratio(speed["files"] / speed["two-way"], ()),
                ]
                body.append([title, *(f"{value:.2f}" for value in speed.values()), *ratios])
            cache = (f"{us[f'cache {way}'] * KIB / FILE_SIZE:.2f}" for way in PEERS)
            body.append(["Page cache for each byte", *cache, "", "", ""])
            yield f"### On {cpus} CPU{'s' * (cpus > 1)}"
            peers = "Over unverified", "Over SHA-NI", "Over two-way"
            yield table(["Work", *PEERS.values(), *peers], body)


class FileMounts(Section):
    NAMES = ["files-mount"]

    def report(self, results: Results) -> Iterator[str]:
        yield "## Mounting a sealed folder, with nothing cached"
        if self.machine != "uml":
            yield "Left out: it runs only in User-Mode Linux."
            return
        output("make", "-s", "-C", TOP / "tools")
        shutil.copy(TOOL, self.dir)
        titles = {str(count): f"{count:,} small files" for count in (10_000, 50_000, 100_000)}
        for gib in 1, 10:
            (folder := self.dir / f"{gib}GiB").mkdir()
            with open(folder / "sparse", "wb") as file:
                file.truncate(gib * GIB)
            folder.with_suffix(".digest").write_text(output(TOOL, "files", "seal", folder))
            titles[folder.name] = f"One file of {gib} GiB"
        b3sum = output(TOP / "scripts/crate", "b3sum", "b3sum")
        got = medians(1, self.dir, "time_files.py", "mounts", f"/host{b3sum}")

        def row(label: str) -> list[str]:
            ms = (got.get(f"{what} {label}") for what in ("mount", "b3sum"))
            mib = (f"{got[f'{where} {label}'] / KIB:.1f}" for where in ("tool", "kernel"))
            return [titles[label], *(f"{us / 1000:.0f}" if us else "" for us in ms), *mib]

        yield (
            "On one CPU, in patched Linux 7.3. The tool's memory is its peak, and the kernel's is"
            " what it can't reclaim while the folder is mounted."
        )
        head = ["Folder", "Mount, ms", "`b3sum --check`, ms", "Tool, MiB", "Kernel, MiB"]
        yield table(head, map(row, titles))
