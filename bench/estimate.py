# SPDX-License-Identifier: GPL-2.0-only
"""Traces a program under QEMU, and has llvm-mca time the traces. "estimate" starts this."""

import re
import subprocess
import sys
from pathlib import Path

from section import output, table

NARROW = {"cortex-a53": "Cortex-A53", "cortex-a72": "Cortex-A72"}
WIDE = {"neoverse-v1": "Neoverse V1", "neoverse-v2": "Neoverse V2", "apple-m1": "Apple M1"}
# The salt, the length, the cores, and the most that our cycles over upstream's may be
WORK = {
    "64 KiB, one update": (0, 65536, NARROW, 1.0),
    "32-byte salt, 4 KiB": (32, 4096, NARROW, 0.5),
    "64 KiB, in eight lanes": (0, 65536, WIDE, 0.75),
}


def disassemble(program: str) -> tuple[dict[int, str], int]:
    """Each instruction by its address, in a form that llvm-mca takes, and mark()'s address."""
    text = output("llvm-objdump-19", "-d", "--no-show-raw-insn", program)
    code = {}
    for address, line in re.findall(r"^ *([0-9a-f]+): +\t(.*)$", text, re.MULTILINE):
        line = re.sub(r"0x[0-9a-f]+ <.*", "target", line.split("//")[0])
        # It would charge 100 cycles for a call, whose callee is in the trace anyway.
        code[int(address, 16)] = re.sub(r"^bl(r?)\t", r"b\1\t", line)
    return code, int(re.findall(r"^(\w+) <mark>:", text, re.MULTILINE)[0], 16)


def cycles(trace: list[str], cpu: str) -> int:
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={cpu}", "-iterations=1"]
    command += ["-instruction-info=false", "-resource-pressure=false"]
    done = subprocess.run(command, input="\n".join(trace), capture_output=True, text=True)
    if done.returncode or "error:" in done.stderr:
        sys.exit(f"bench: llvm-mca failed: {done.stderr[:1000]}")
    return int(re.findall(r"Total Cycles: +(\d+)", done.stdout)[0])


def main() -> None:
    program, log = sys.argv[1:]
    code, mark = disassemble(program)
    # Later versions of QEMU have another name for the option.
    step = "-one-insn-per-tb" if "one-insn" in output("qemu-aarch64", "-h") else "-singlestep"
    qemu = ["qemu-aarch64", "-cpu", "cortex-a53", step, "-d", "exec,nochain", "-D", log]

    body = []
    for title, (salt, length, cpus, target) in WORK.items():
        output(*qemu, program, str(salt), str(length), str(int(cpus is WIDE)))
        pieces: list[list[str]] = [[]]
        for address in re.findall(r"\[\w+/(\w+)/", Path(log).read_text()):
            if int(address, 16) == mark:
                pieces.append([])
            else:
                pieces[-1].append(code[int(address, 16)])
        traces = pieces[1::2]
        costs = {"instructions": [len(trace) for trace in traces]}
        costs |= {f"{cpus[cpu]} cycles": [cycles(trace, cpu) for trace in traces] for cpu in cpus}
        for name, (ours, theirs) in costs.items():
            cells = [f"{cost:.2f}" for cost in (ours / length, theirs / length, ours / theirs)]
            body.append([f"{title}: {name}", *cells, f"{target}" if "cycles" in name else ""])

    print("Estimates per byte for arm64 NEON. Nothing here was timed.\n")
    print(table(["Work", "Ours", "Upstream", "Ratio", "Target"], body))


if __name__ == "__main__":
    main()
