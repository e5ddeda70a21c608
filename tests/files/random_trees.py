# SPDX-License-Identifier: GPL-2.0-only
"""Usage: random_trees.py COUNT

Seal the random trees of the seeds 1 to COUNT with --exact. Each must mount as it is, and each
kind of change must give it a new digest.
"""

import os
import random
import shutil
import subprocess
import sys

TOP = b"tree"
PIECES = b"a|b|A|.|..|-| |\n|\r|\\|\\n|\t|#|*|\xff|\xc3\xa9|link |folder |.b3meta|B3SUMS".split(
    b"|"
)


def run(*command):
    done = subprocess.run(command, capture_output=True)
    assert not done.returncode, (command, done.stdout, done.stderr)
    return done.stdout.strip()


def text(pieces):
    return b"".join(random.choices(pieces, k=random.randint(1, 4)))


def new_path(folder):
    while True:
        name = random.choice([text(PIECES)] * 9 + [text(PIECES).ljust(255, b"x")])
        path = folder + b"/" + name
        if not os.path.lexists(path) and path not in (TOP + b"/B3SUMS", TOP + b"/.b3meta"):
            return path


def new_target():
    return text(PIECES + [b"/", b"//", b"../"] * 4)


def write(path, data):
    with open(path, "ab") as file:
        file.write(data)


def add_file(folder):
    path = new_path(folder)
    write(path, random.randbytes(random.choice([0, 1, 5000])))
    os.chmod(path, random.choice([0o644, 0o600, 0o755, 0o700]))
    return path


def add_link(folder):
    path = new_path(folder)
    os.symlink(new_target(), path)
    return path


def add_folder(folder):
    path = new_path(folder)
    os.mkdir(path)
    return path


def retarget(link):
    old = os.readlink(link)
    os.unlink(link)
    os.symlink(old + new_target(), link)


def flip_bit(file):
    os.chmod(file, 0o644 if os.stat(file).st_mode & 0o100 else 0o755)


def link_to_file(link):
    target = os.readlink(link)
    os.unlink(link)
    write(link, target)


def seal():
    digest = run("blake3ctl", "files", "seal", "--exact", TOP)
    assert digest == run("b3sum", "--no-names", TOP + b"/B3SUMS")
    return digest


def executables(top):
    found = run("find", top, "-type", "f", "-perm", "/111", "-printf", "/%P\\0")
    return sorted(found.split(b"\0"))


def try_tree():
    os.mkdir(TOP)
    folders = [TOP]
    for _ in range(random.randint(0, 10)):
        folders.append(add_folder(random.choice(folders)))
    files = [add_file(random.choice(folders)) for _ in range(random.randint(1, 10))]
    links = [add_link(random.choice(folders)) for _ in range(random.randint(2, 10))]
    empty = add_folder(random.choice(folders))

    run("cp", "-a", TOP, "unsealed")
    digests = [seal()]
    run("blake3ctl", "files", "mount", TOP, digests[0], "/mnt")
    run("diff", "-r", "--no-dereference", "unsealed", "/mnt")
    assert executables("unsealed") == executables("/mnt")
    run("umount", "/mnt")

    for change, path in [
        (retarget, links[0]),
        (flip_bit, files[0]),
        (lambda file: write(file, b"x"), files[0]),
        (link_to_file, links[0]),
        (lambda link: os.rename(link, new_path(TOP)), links[1]),
        (os.rmdir, empty),
        (random.choice([add_file, add_link, add_folder]), random.choice(folders)),
    ]:
        change(path)
        digests.append(seal())
        assert digests[-1] not in digests[:-1], (change, path)
    shutil.rmtree(TOP)
    shutil.rmtree("unsealed")


for seed in range(1, int(sys.argv[1]) + 1):
    print("seed", seed, flush=True)
    random.seed(seed)
    try_tree()
