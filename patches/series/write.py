# SPDX-License-Identifier: GPL-2.0-only
"""Write BLAKE3 as a series of patches for the kernel's lists: "make kernel-series" runs this."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from email import message_from_string
from itertools import dropwhile, takewhile
from pathlib import Path

import mainline

TOP = Path(__file__).resolve().parents[2]
VERSION = "7.3"
# Whoever sends the series puts their own name here.
AUTHOR = {"NAME": "BLAKE3 for Linux project", "EMAIL": "maintainers@blake3-linux.invalid"}

# A commit on each line: a patch that gives its message, further patches, and then patterns
# for the sources that it adds. A source goes with the first commit that names it.
COMMITS = [
    "patches/0013-dm-clear-poll-mark-in-clone.patch",
    r"patches/series/library.patch lib/(?!bao/).* blake3_generic.c include/crypto/(?!.*bao).*",
    r"patches/series/bao.patch (lib/bao/.*|include/crypto/.*)",
    r"patches/series/library-kunit.patch"
    r" tests/kunit/(common|vectors|library_test|bao_test)\.[ch]",
    r"patches/series/x86.patch (x86/.*|blake3_(sse|avx).*)",
    r"patches/series/arm64.patch blake3_neon.*",
    r"patches/series/shash.patch crypto/(?!drivers\.h).*",
    r"patches/series/shash-kunit.patch tests/kunit/.*\.[ch]",
    f"patches/{VERSION}/0002-hash_info-add-blake3.patch"
    f" patches/{VERSION}/0003-ima-ignore-reserved-ids.patch",
    "patches/0010-ima-read-larger-pieces.patch",
    "patches/0011-ima-use-blake3-library.patch",
    "patches/0012-keys-ecdsa-over-blake3.patch",
    "patches/0004-ima-offer-blake3.patch",
    f"patches/{VERSION}/0005-fsverity-add-blake3.patch patches/series/fsverity-doc.patch",
    f"patches/{VERSION}/0006-fsverity-batch-blake3.patch",
    "patches/0009-dm-verity-batch-blake3.patch",
    "patches/series/dm.patch patches/0007-dm-offer-blake3.patch dm/.*[.][ch]",
    "patches/0008-dm-init-allow-blake3.patch",
]


def git(*args: str, text: str = "") -> None:
    """Run it with none of the user's settings, which could add a sign-off."""
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    env |= {f"GIT_{who}_{key}": AUTHOR[key] for who in ("AUTHOR", "COMMITTER") for key in AUTHOR}
    subprocess.run(["git", *args], input=text, text=True, env=env, check=True)


def put(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def commit(message: str) -> None:
    git("add", "--all")
    git("commit", "--quiet", "--file=-", text=message)


def patches_of(line: str) -> list[str]:
    return [word for word in line.split() if word.endswith(".patch")]


def start_from(tree: Path) -> None:
    """A repository with only the files that the series changes gives the same diffs."""
    texts = "".join((TOP / name).read_text() for line in COMMITS for name in patches_of(line))
    git("init", "--quiet", "--initial-branch=base")
    for name in {*re.findall(r"(?m)^--- a/(.*)", texts), "crypto/testmgr.h"}:
        if (tree / name).exists():
            put(name, (tree / name).read_text())
    commit(f"Linux {VERSION}")
    git("checkout", "--quiet", "-b", "series")


def add_commit(line: str, sources: list[str]) -> None:
    patches = patches_of(line)
    for pattern in line.split()[len(patches) :]:
        for source in [name for name in sources if re.fullmatch(pattern, name)]:
            sources.remove(source)
            path = mainline.place(source)
            put(path, mainline.convert(path, (TOP / source).read_text()))
    for name in patches:
        try:
            git("apply", "--recount", text=mainline.convert(name, (TOP / name).read_text()))
        except subprocess.CalledProcessError:
            sys.exit(f"kernel-series: {name} does not fit; KSRC must be a tree without BLAKE3")
    if "patches/series/shash.patch" in patches:
        head, end, tail = Path("crypto/testmgr.h").read_text().rpartition("#endif")
        vectors = (TOP / "patches/series/testmgr-vectors").read_text()
        put("crypto/testmgr.h", head + vectors + end + tail)
    mail = message_from_string((TOP / patches[0]).read_text().partition("\n---\n")[0])
    body = str(mail.get_payload()).strip()
    commit(f"{mail['Subject'].removeprefix('[PATCH] ')}\n\n{body}\n\nAssisted-by: LLM")


def cover_letter() -> str:
    """A line "@@ Title" stands for that group of rows in the table of docs/performance.md."""
    page = (TOP / "docs/performance.md").read_text().replace("`", "")
    table = re.findall(r"(?ms)^\| Work \| Zen.*?\n\n", page)[0]
    head, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in table.strip().splitlines()
    )
    column = head.index("Zen 3")

    def group(title: re.Match[str]) -> str:
        first, *rest = dropwhile(lambda row: not row[0].startswith(f"**{title[1]}"), rows)
        body = takewhile(lambda row: not row[0].startswith("**"), rest)
        lines = (f"{row[0]:40}{row[column]}" for row in body)
        return "\n".join([textwrap.fill(first[0].replace("*", "") + ":", 72), "", *lines])

    letter = (TOP / "patches/series/cover-letter").read_text()
    return re.sub(r"(?m)^@@ (.*)", group, letter)


def kernel_tree(name: str) -> Path:
    tree = Path(name).expanduser().absolute()
    if not name:
        sys.exit("kernel-series: name a Linux source tree: make kernel-series KSRC=DIR")
    if not ((tree / "Makefile").is_file() and (tree / "crypto/Kconfig").is_file()):
        sys.exit(f"kernel-series: {name} is not a Linux source tree")
    numbers = re.findall(r"(?m)^(?:VERSION|PATCHLEVEL) = (.*)", (tree / "Makefile").read_text())
    if ".".join(numbers) != VERSION:
        sys.exit(f"kernel-series: {name} is Linux {'.'.join(numbers)}; the series is for {VERSION}")
    return tree


def main() -> None:
    tree = kernel_tree(os.environ.get("KSRC", ""))
    out = Path(os.environ.get("DIST") or TOP / "dist").absolute() / "series"
    sources = subprocess.check_output([TOP / "scripts/sources", "blake3_files"], text=True).split()
    sources += sorted(str(path.relative_to(TOP)) for path in TOP.glob("tests/kunit/*.[ch]"))
    sources = [name for name in sources if not name.endswith(".mod.c")]

    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        start_from(tree)
        for line in COMMITS:
            add_commit(line, sources)
        if mainline.unused:
            sys.exit(f"kernel-series: mainline.py has rules that fit nothing: {mainline.unused}")
        git("config", "branch.series.description", cover_letter())
        cover = "--cover-letter", "--cover-from-description=subject"
        git("format-patch", "-q", *cover, "--zero-commit", "--no-signature", "-omail", "base")
        for old in out.glob("[0-9][0-9][0-9][0-9]-*.patch"):
            old.unlink()
        shutil.copytree("mail", out, dirs_exist_ok=True)
    print(f"Wrote a cover letter and {len(COMMITS)} patches in {out}", file=sys.stderr)


if __name__ == "__main__":
    main()
