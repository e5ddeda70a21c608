// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: entries FOLDER ROUNDS
 *
 * Give blake3fs entries that are wrong in each way, and see that it refuses them for that reason.
 * Then fuzz it: change a sound table at random, and walk whatever mounts.  This prints TAP.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <uapi/blake3fs.h>

static _Alignas(8) char table[2 * BLAKE3FS_MAX_BATCH];
static char reason[256];
static int folder, context, tests;
static size_t used;

static bool give(int command, const char *key, const void *value, int aux)
{
	if (!syscall(SYS_fsconfig, context, command, key, value, aux))
		return true;
	memset(reason, 0, sizeof(reason));
	if (read(context, reason, sizeof(reason) - 1) < 0)
		snprintf(reason, sizeof(reason), "%s", strerror(errno));
	return false;
}

static bool send_table(void)
{
	return give(FSCONFIG_SET_BINARY, "entries", table, used);
}

static bool create(void)
{
	return give(FSCONFIG_CMD_CREATE, NULL, NULL, 0);
}

static struct blake3fs_entry *add(int type, __u32 parent, const char *name)
{
	struct blake3fs_entry *entry = (void *)&table[used];
	size_t digest = type == S_IFREG ? 32 : 0, len = strlen(name);

	memset(entry, 0, sizeof(*entry) + digest + len + 16);
	*entry = (struct blake3fs_entry){ .parent = parent, .mode = type | 0755, .name_len = len };
	memcpy(entry->text + digest, name, len);
	used += (sizeof(*entry) + digest + len + 7) & ~7;
	return entry;
}

static struct blake3fs_entry *add_link(__u32 parent, const char *name, const char *target)
{
	struct blake3fs_entry *entry = add(S_IFLNK, parent, name);
	size_t size = sizeof(*entry) + entry->name_len + strlen(target) + 1;

	entry->mode |= 0777;
	entry->path_len = strlen(target);
	memset(entry->text + entry->name_len, 0, entry->path_len + 16);
	memcpy(entry->text + entry->name_len, target, entry->path_len);
	used = (char *)entry - table + ((size + 7) & ~7);
	return entry;
}

static void start(bool with_top)
{
	if (context)
		close(context);
	context = syscall(SYS_fsopen, "blake3fs", 0);
	if (context < 0 || !give(FSCONFIG_SET_FD, "folder", NULL, folder) ||
	    !give(FSCONFIG_SET_STRING, "interface", "2", 0))
		err(3, "fsopen");
	used = 0;
	if (with_top)
		add(S_IFDIR, 0, "");
}

static void report(bool ok, const char *name)
{
	if (!ok)
		printf("# %.*s\n", (int)strcspn(reason, "\n"), reason);
	printf("%s %d - %s\n", ok ? "ok" : "not ok", ++tests, name);
	start(true);
}

static void refused(const char *name, const char *why)
{
	report(!(send_table() && create()) && strstr(reason, why), name);
}

static void wrong_tables(void)
{
	static const char *const names[] = { "", ".", "..", "a/b" };
	char long_name[4097] = "";

	start(false);
	report(!create() && strstr(reason, "no entries"), "no entries");
	start(false);
	add(S_IFREG, 0, "");
	refused("a file as the top", "not the top");
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		add(S_IFREG, 0, names[i]);
		refused("an empty name, dots or a slash", "bad name");
	}
	add(S_IFREG, 0, "ab")->text[33] = 0;
	refused("a NUL in a name", "bad name");
	add(S_IFREG, 0, memset(long_name, 'x', 256));
	refused("a long name", "bad name");
	add(S_IFREG, 0, "a")->path_len = 1;
	refused("a NUL in a path", "bad path");
	add(S_IFREG, 0, "a")->path_len = 100;
	refused("a path past the end", "cut short");
	add(S_IFREG, 0, "a");
	used -= 40;
	refused("half of an entry", "cut short");
	add(S_IFREG, 0, "a")->mode |= S_ISUID;
	refused("set-user-id", "bad mode");
	add(S_IFREG, 0, "a")->mode |= 0020;
	refused("the group's bit for writing", "bad mode");
	add(S_IFREG, 0, "a")->mtime_nsec = 1000000000;
	refused("a whole second of nanoseconds", "bad time");
	report(!give(FSCONFIG_SET_STRING, "interface", "3", 0) && strstr(reason, "has interface 2"),
	       "another interface");
	close(context);
	context = syscall(SYS_fsopen, "blake3fs", 0);
	refused("no interface", "upgrade blake3ctl");
	add_link(0, "a", "");
	refused("a link with no target", "bad target");
	add_link(0, "a", "target")->path_len--;
	refused("a target with no NUL after it", "bad target");
	add_link(0, "a", "target")->text[3] = 0;
	refused("a NUL in a target", "bad path");
	add_link(0, "a", memset(long_name, 'x', 4096));
	refused("a long target", "bad path");
	add_link(0, "a", "1234567");
	used -= 8;
	refused("a target whose NUL is past the end", "cut short");
	add_link(0, "a", "b")->mode &= ~0022;
	refused("a link with a mode of its own", "bad mode");
	add_link(0, "a", "b");
	add(S_IFREG, 1, "b");
	refused("a file in a link", "in a file or a link");
	add(S_IFCHR, 0, "a");
	refused("a device", "bad mode");
	add(S_IFREG, 0, "a")->opener_uid = -1;
	refused("user -1", "bad user");
	add(S_IFREG, 0, "a")->backing = 1;
	refused("a backing folder that was not given", "no backing folder");
	add(S_IFDIR, 1, "a");
	refused("a folder in itself", "before its folder");
	add(S_IFREG, 0, "a");
	add(S_IFREG, 1, "b");
	refused("a file in a file", "lies in a file");
	add(S_IFREG, 0, "b");
	add(S_IFREG, 0, "a");
	refused("names out of order", "out of order");
	add(S_IFREG, 0, "a");
	add(S_IFDIR, 0, "a");
	refused("a name twice", "duplicate");
	add(S_IFREG, 0, "a");
	send_table();
	used = 0;
	add(S_IFREG, 0, "a");
	refused("... also in two batches", "duplicate");
	used = BLAKE3FS_MAX_BATCH + 4;
	refused("a long batch", "too long");
}

static void too_many(void)
{
	unsigned int count;
	char name[16];
	bool ok = true;

	for (count = 0; ok && count <= BLAKE3FS_MAX_FILES; count++) {
		sprintf(name, "%07u", count);
		if (count % 2)
			add(S_IFREG, 0, name);
		else
			add_link(0, name, "a");
		if (used > BLAKE3FS_MAX_BATCH - 100 || count >= BLAKE3FS_MAX_FILES - 1) {
			ok = send_table();
			used = 0;
		}
	}
	report(!ok && strstr(reason, "entry 1048577 is one too many"), "one file or link too many");
	for (count = 0; count < 10 && give(FSCONFIG_SET_FD, "trees", NULL, folder); count++)
		;
	report(count == BLAKE3FS_MAX_TREES, "too many folders of trees");
	ok = send_table() && create();
	report(ok && !send_table(), "nothing can be added later");
}

static bool is_sound_link(int fd, const char *name)
{
	char target[4096];
	struct stat st;

	return !fstatat(fd, name, &st, AT_SYMLINK_NOFOLLOW) && st.st_size &&
	       readlinkat(fd, name, target, sizeof(target)) == st.st_size;
}

/* Return false if a name is listed twice, or is listed and not there.  This closes @fd. */
static bool walk(int fd)
{
	DIR *dir = fdopendir(fd);
	char last[256] = "";
	struct dirent *entry;
	bool ok = dir;

	for (int n = 0; ok && (entry = readdir(dir)); n++) {
		int inner;

		if (n < 2)
			continue;
		inner = openat(fd, entry->d_name, O_RDONLY | O_NOFOLLOW);
		ok = strcmp(last, entry->d_name) < 0 &&
		     (entry->d_type == DT_LNK ? is_sound_link(fd, entry->d_name) :
						inner >= 0 || errno == EIO);
		snprintf(last, sizeof(last), "%s", entry->d_name);
		if (inner >= 0 && entry->d_type == DT_DIR)
			ok &= walk(inner);
		else if (inner >= 0)
			close(inner);
	}
	if (dir)
		closedir(dir);
	return ok;
}

static void fuzz(int rounds)
{
	int mounted = 0, mount;
	bool ok = true;

	for (int round = 0; ok && round < rounds; round++, start(true)) {
		add(S_IFDIR, 0, "a");
		add(S_IFREG, 0, "b");
		add(S_IFDIR, 1, "c");
		add(S_IFREG, 1, "dd");
		add_link(1, "link", "../b");
		add(S_IFREG, 3, "e");
		for (int n = rand() % 3; n >= 0; n--)
			table[rand() % used] ^= rand() % 2 ? 1 << rand() % 8 : rand();
		used -= rand() % 16 ? 0 : rand() % used;
		if (!send_table() || !create())
			continue;
		mount = syscall(SYS_fsmount, context, 0, 0);
		ok = walk(openat(mount, ".", O_RDONLY));
		close(mount);
		mounted++;
	}
	snprintf(reason, sizeof(reason), "%d of %d mounted", mounted, rounds);
	report(ok && mounted > rounds / 8 && mounted < rounds, "a changed table is refused or is sound");
}

int main(int argc, char **argv)
{
	folder = argc == 3 ? open(argv[1], O_RDONLY) : -1;
	if (folder < 0)
		errx(3, "usage: entries FOLDER ROUNDS");
	wrong_tables();
	too_many();
	fuzz(atoi(argv[2]));
	printf("1..%d\n", tests);
	return 0;
}
