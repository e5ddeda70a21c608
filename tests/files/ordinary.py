#!/usr/bin/python3 -BS
# SPDX-License-Identifier: GPL-2.0-only
"""Ordinary calls and programs answer on blake3fs as on a read-only bind mount of its source.

The source is on ext4. docs/files.md gives the reason for each row that differs.
"""

import ctypes
import errno
import fcntl
import mmap
import os
import shutil
import struct
import subprocess
import zlib

# The source is read-only by the time of the mount, so it gets no list and no trees.
SETUP = """
mkdir -p /tmp/disk /tmp/bind /tmp/ours /run /var/cache
cp tmp/blake3ctl /tmp
modprobe -a loop ext4
mke2fs -q -t ext4 -b 4096 /tmp/image 32M >/dev/null
mount -o loop /tmp/image /tmp/disk
mkdir -p /tmp/disk/top/odd
cp -r tmp/good/. /tmp/disk/top/plain
cd /tmp/disk/top/plain
rm -r B3SUMS .b3trees
cp /usr/bin/true program
echo 'print(42)' >mod.py
chown 1000:1001 4096 a/b
chmod 640 4096
touch -d @1234567890.123456789 big a
cd ../odd
git init -q --template= repo
cp ../plain/4097 repo
git -C repo add .
git -C repo -c user.name=a -c user.email=a@example.org commit -qm first
echo text | tee linked marked >open
ln linked hard
ln -s linked soft
chmod 6777 open
setfattr -n user.mark -v 1 marked
setfacl -m u:1500:r marked
truncate -s 1M sparse
mkdir empty
cd ..
sync
mount --bind -o ro . /tmp/bind
find -L . -type f -printf '%P\\n' | LC_ALL=C sort | xargs b3sum >/tmp/list
sleep 0.1
touch /tmp/before
/tmp/blake3ctl files mount --list=/tmp/list /tmp/bind $(b3sum --no-names /tmp/list) /tmp/ours
"""

BIG = "plain/big"
NAMES = BIG, "plain", "absent"
FIEMAP, GETFLAGS, FIONREAD, FIGETBSZ = 0xC020660B, 0x80086601, 0x541B, 2
DIOALIGN = 0x2000
libc = ctypes.CDLL(None, use_errno=True)


def sh(commands):
    """Return what the commands print. They must succeed."""
    command = ["bash", "-euo", "pipefail", "-c", commands]
    return subprocess.check_output(command, text=True).strip()


def error(call, *arguments):
    """Return the name of a call's error, or "ok". An error anywhere else fails its row."""
    try:
        call(*arguments)
    except OSError as failure:
        return errno.errorcode[failure.errno]
    return "ok"


def fd(path=BIG, flags=0):
    return os.open(path, flags)


def scratch(folder="/tmp"):
    return os.open(folder, os.O_TMPFILE | os.O_RDWR)


def access(user):
    os.setresgid(user, user, 0)
    os.setresuid(user, user, 0)
    paths = BIG, "plain/4096", "plain/program", "plain/a", "absent"
    answers = [os.access(path, mode) for path in paths for mode in range(8)]
    os.setresuid(0, 0, 0)
    os.setresgid(0, 0, 0)
    return answers


def statx(path, layout, mask=0xFFF):
    answer = ctypes.create_string_buffer(256)
    assert libc.statx(-100, path.encode(), 0, mask, answer) == 0
    return struct.unpack_from(layout, answer)


def new_times():
    """Name the times of a file that are as late as the mount."""
    before = statx("/tmp/before", "112xqI")
    offsets = {"access": 64, "birth": 80, "change": 96, "modification": 112}
    return [name for name, at in offsets.items() if statx("plain/empty", f"{at}xqI") >= before]


def seeks(path, whence):
    offsets = 0, 5000, os.stat(path).st_size - 1
    return [os.lseek(fd(path), offset, whence) for offset in offsets]


def flock(first, second):
    fcntl.flock(fd(first), fcntl.LOCK_EX)
    return error(fcntl.flock, fd(second), fcntl.LOCK_SH | fcntl.LOCK_NB)


def lock(command, kind):
    """Lock a range, and return the lock that a writer would find in its way."""
    fcntl.fcntl(fd(), command, struct.pack("hhqqi4x", kind, 0, 10, 20, 0))
    found = fcntl.fcntl(fd(), fcntl.F_OFD_GETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 0, 0))
    return struct.unpack("hhqqi4x", found)


def lease():
    file = fd()
    fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    return fcntl.fcntl(file, fcntl.F_GETLEASE)


def read(flags=0, open_flags=0):
    """Read bytes that are in the cache."""
    pages = mmap.mmap(-1, 8192)
    os.pread(fd(), 8192, 4096)
    return os.preadv(fd(BIG, open_flags), [pages], 4096, flags), zlib.crc32(pages)


def direct(offset, *parts, flags=0, hole=None, path=BIG):
    """Read directly into (start, length) parts of a buffer. Return the count, and a verdict."""
    pages = mmap.mmap(-1, 1 << 20)
    views = [memoryview(pages)[start : start + length] for start, length in parts]
    wanted = os.pread(fd(path), 1 << 20, offset)
    if hole is not None:
        address = ctypes.addressof(ctypes.c_char.from_buffer(pages)) + hole
        libc.mprotect(ctypes.c_void_p(address), 4096, mmap.PROT_READ)
    try:
        count = os.preadv(fd(path, os.O_DIRECT), views, offset, flags)
    except OSError as failure:
        return errno.errorcode[failure.errno]
    return count, b"".join(views)[:count] == wanted[:count]


def positions():
    """Read directly in steps that cross the file's end."""
    file, pages = fd(BIG, os.O_DIRECT), mmap.mmap(-1, 2 << 20)
    return [(os.readv(file, [pages]), os.lseek(file, 0, os.SEEK_CUR)) for _ in range(3)]


def mapped(flags, protection=0, advice=mmap.MADV_NORMAL):
    with mmap.mmap(fd("plain/levels"), 0, flags, mmap.PROT_READ | protection) as pages:
        pages.madvise(advice)
        if protection & mmap.PROT_WRITE:
            pages[5] ^= 1
        pages.flush()
        return zlib.crc32(pages)


def sent(send, flags=0):
    out = scratch()
    return send(fd(BIG, flags), out), zlib.crc32(os.pread(out, 1 << 20, 0))


def spliced():
    reader, writer = os.pipe()
    return os.splice(fd(), writer, 5000, 3), zlib.crc32(os.read(reader, 5000))


def ioctl(request, argument=bytes(8), path=BIG):
    return fcntl.ioctl(fd(path), request, argument)


def handle():
    room = ctypes.create_string_buffer(struct.pack("I", 128), 136)
    failed = libc.name_to_handle_at(-100, BIG.encode(), room, ctypes.byref(ctypes.c_int()), 0)
    return errno.errorcode[ctypes.get_errno()] if failed else "ok"


def copied(command):
    """Have a command fill the folder $to, and describe the result."""
    return sh(f"""to=$(mktemp -d); {command}; cd $to
        find plain -printf '%p %M %U %G %T@\\n' | sort
        find -type f | sort | xargs cksum; rm -r $to""")


def both(call, *arguments):
    """Try a call on a file's descriptor and on a folder's."""
    return [error(call, fd(path), *arguments) for path in (BIG, "plain")]


# A name, a question and, only where they differ, the answers of the bind mount and of blake3fs
# fmt: off
ROWS = [
    ("stat", lambda: sh("find . plain/* -maxdepth 0 -printf '%p %M %U %G %n %T@\\n'")),
    ("statx: the fields that are filled", lambda: statx(BIG, "I")[0] & 0xFFF),
    ("statx: block size and attributes", lambda: [statx(p, "4xIQ") for p in (BIG, ".", "plain")]),
    ("statx: size and blocks", lambda: [statx(f"plain/{p}", "40xQQ") for p in ("big", 1, "empty")]),
    ("statx: times", new_times, [], ["access", "birth", "change"]),
    ("stat: a folder's size", lambda: statx("plain", "40xQQ")),
    ("stat: a hard link", lambda: os.path.samefile("odd/hard", "odd/linked"), True, False),
    ("stat: a symbolic link", lambda: os.path.islink("odd/soft"), True, False),
    ("stat: an empty folder", lambda: error(os.stat, "odd/empty"), "ok", "ENOENT"),
    ("stat: set-id and write bits", lambda: sh("stat -c %a odd/open"), "6777", "755"),
    ("stat: bad names", lambda: [error(os.stat, p) for p in ("absent", BIG + "/x", "x" * 256)]),
    ("readdir",
     lambda: {e.name: (e.is_dir(), e.inode() == e.stat().st_ino) for e in os.scandir("plain")}),
    ("access", lambda: [access(user) for user in (0, 1000, 1001, 1002)]),
    ("statfs: sizes",
     lambda: [getattr(os.statvfs("."), "f_" + n) for n in ("bsize", "frsize", "namemax")]),
    ("statfs: read-only", lambda: os.statvfs(".").f_flag & os.ST_RDONLY),
    ("statfs: an id", lambda: os.statvfs(".").f_fsid != 0),
    ("statfs: the files' 4 MiB count as used", lambda: shutil.disk_usage(".").used > 4 << 20),
    ("statfs: free space", lambda: os.statvfs(".").f_bavail > 0, True, False),
    ("lseek", lambda: [seeks(BIG, whence) for whence in range(5)]),
    ("lseek: out of range",
     lambda: [error(os.lseek, fd(), at, whence) for at in (-1, 1 << 30) for whence in range(6)]),
    ("lseek: a hole", lambda: os.lseek(fd("odd/sparse"), 0, os.SEEK_HOLE), 0, 1 << 20),
    ("fadvise", lambda: [both(os.posix_fadvise, 0, 8192, advice) for advice in range(7)]),
    ("flock", lambda: [flock(path, path) for path in (BIG, "plain")]),
    ("a POSIX lock", lambda: lock(fcntl.F_SETLK, fcntl.F_RDLCK)),
    ("an OFD lock", lambda: lock(fcntl.F_OFD_SETLK, fcntl.F_RDLCK)),
    ("a write lock", lambda: error(lock, fcntl.F_SETLK, fcntl.F_WRLCK)),
    ("flock: held on the backing file", lambda: flock("/tmp/disk/top/" + BIG, BIG), "EAGAIN", "ok"),
    ("a lease", lease),
    ("fsync", lambda: both(os.fsync) + both(os.fdatasync) + [libc.syncfs(fd())]),
    ("xattrs: none", lambda: os.listxattr(BIG) + os.listxattr("plain")),
    ("xattrs: an absent one", lambda: error(os.getxattr, BIG, "user.mark"), "ENODATA", "ENOTSUP"),
    ("xattrs: some", lambda: len(os.listxattr("odd/marked")), 2, 0),
    ("read", read),
    ("read: a folder", lambda: error(os.read, fd("plain"), 1)),
    ("read: RWF_NOWAIT", lambda: read(os.RWF_NOWAIT)),
    ("read: O_DIRECT", lambda: read(0, os.O_DIRECT)),
    ("read: O_DIRECT, unaligned",
     lambda: error(os.pread, fd(BIG, os.O_DIRECT), 1, 1), "EINVAL", "ok"),
    ("read: O_DIRECT, aligned to 512",
     lambda: [direct(512, (0, 8192)), direct(0, (512, 8192)), direct(0, (0, 8704))]),
    ("read: O_DIRECT, an odd buffer", lambda: direct(0, (1, 8192)), "EINVAL", (8192, True)),
    ("read: O_DIRECT, vectors", lambda: direct(4096, (1 << 19, 1 << 19), (0, 0), (4096, 8192))),
    ("read: O_DIRECT, vectors with half pages", lambda: direct(0, (0, 2048), (8192, 2048))),
    ("read: O_DIRECT, nothing", lambda: [direct(0), direct(0, (0, 0))]),
    ("read: O_DIRECT, at the end",
     lambda: [direct(block << 12, (0, 4096), (8192, 8192)) for block in (767, 768, 769, 1 << 40)]),
    ("read: O_DIRECT, a small file", lambda: direct(4096, (0, 8192), path="plain/4097")),
    ("read: O_DIRECT, the file's position", positions),
    ("read: O_DIRECT, RWF_NOWAIT", lambda: direct(0, (0, 8192), flags=os.RWF_NOWAIT)),
    ("read: O_DIRECT, a read-only buffer", lambda: direct(0, (0, 8192), hole=0)),
    ("read: O_DIRECT, a buffer that is partly read-only",
     lambda: direct(0, (0, 1 << 20), hole=400 << 10), "EFAULT", (400 << 10, True)),
    ("sendfile: O_DIRECT",
     lambda: sent(lambda file, out: os.sendfile(out, file, 4096, 1 << 19), os.O_DIRECT)),
    ("statx: the alignment for O_DIRECT",
     lambda: statx(BIG, "152xII", DIOALIGN), (512, 512), (4096, 4096)),
    ("statx: ... is shown for files only",
     lambda: [statx(p, "I", DIOALIGN)[0] & DIOALIGN for p in (BIG, "plain")]),
    ("open", lambda: [error(fd, BIG, f) for f in (os.O_NOATIME, os.O_SYNC, os.O_DIRECTORY)]),
    ("mmap: shared", lambda: mapped(mmap.MAP_SHARED | mmap.MAP_POPULATE)),
    ("mmap: private and written", lambda: mapped(mmap.MAP_PRIVATE, mmap.PROT_WRITE)),
    ("mmap: executable", lambda: mapped(mmap.MAP_PRIVATE, mmap.PROT_EXEC, mmap.MADV_WILLNEED)),
    ("mmap: shared and writable", lambda: error(mapped, mmap.MAP_SHARED, mmap.PROT_WRITE)),
    ("sendfile", lambda: sent(lambda file, out: os.sendfile(out, file, 5, 300000))),
    ("splice", spliced),
    ("copy_file_range: to tmpfs", lambda: error(os.copy_file_range, fd(), scratch(), 9)),
    ("copy_file_range: to the backing file system",
     lambda: error(os.copy_file_range, fd(), scratch("/tmp/disk"), 9), "ok", "EXDEV"),
    ("FIONREAD and FIGETBSZ", lambda: [ioctl(FIONREAD), ioctl(FIGETBSZ)]),
    ("FIEMAP", lambda: error(ioctl, FIEMAP, struct.pack("QQ16x", 0, 4096)), "ok", "ENOTSUP"),
    ("FS_IOC_GETFLAGS", lambda: error(ioctl, GETFLAGS), "ok", "ENOTTY"),
    ("isatty", lambda: both(os.get_terminal_size)),
    ("name_to_handle_at", handle, "ok", "ENOTSUP"),
    ("writes: open",
     lambda: [error(fd, p, f) for p in NAMES for f in (os.O_RDWR, os.O_TRUNC, os.O_CREAT)]),
    ("writes: O_TMPFILE", lambda: error(scratch, ".")),
    ("writes: make", lambda: [error(call, p) for p in NAMES for call in (os.mkdir, os.mkfifo)]),
    ("writes: remove", lambda: [error(call, p) for p in NAMES for call in (os.rmdir, os.unlink)]),
    ("writes: two names",
     lambda: [error(call, BIG, p) for p in NAMES for call in (os.link, os.symlink, os.rename)]),
    ("writes: attributes", lambda: both(os.chmod, 0) + both(os.chown, 1, 1) + both(os.utime)),
    ("writes: xattrs", lambda: both(os.setxattr, "user.a", b"") + both(os.removexattr, "user.a")),
    ("writes: contents", lambda: both(os.write, b"x") + both(os.posix_fallocate, 0, 1)),
    ("writes: truncate", lambda: both(os.truncate, 0) + [error(os.truncate, BIG, 0)]),
    ("a program", lambda: sh("plain/program; echo ran")),
    ("ls -l", lambda: sh("ls -ln plain/[0-9]* plain/big 2>&1")),
    ("find", lambda: sh("find plain -type f -printf '%p %s %n %T@\\n' -o -links +2 -print | sort")),
    ("du", lambda: sh("du -c $(find plain -type f | sort)")),
    ("cp -a", lambda: copied("cp -a plain $to")),
    ("rsync", lambda: copied("rsync -aAXHS plain $to")),
    ("tar",
     lambda: sh("tar -cS --sort=name --xattrs --acls --pax-option=delete=?time plain |& cksum")),
    ("zip", lambda: sh("find plain | sort | zip -qX0 -@ - | cksum")),
    ("git status", lambda: sh("git -C odd/repo status 2>&1")),
    ("Python's import", lambda: sh("cd plain; python3 -Sc 'import mod' 2>&1")),
]
# fmt: on


def ask(folder, question):
    os.chdir(folder)
    try:
        return question()
    except (OSError, subprocess.CalledProcessError) as failure:
        # No exception equals another, so the row fails.
        return failure
    finally:
        os.closerange(3, 256)


sh(SETUP)
for number, (name, question, *wanted) in enumerate(ROWS, 1):
    answers = [ask(folder, question) for folder in ("/tmp/bind", "/tmp/ours")]
    passed = answers == wanted if wanted else answers[0] == answers[1]
    if not passed:
        print(f"# bind mount: {answers[0]!r}\n#   blake3fs: {answers[1]!r}")
    print("ok" if passed else "not ok", number, "-", name)
print(f"1..{len(ROWS)}")
