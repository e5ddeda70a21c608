// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: stress FILE DIGEST-FILE ACTION [ARG]
 *
 * Hash FILE, of more than 129 KiB, through AF_ALG under adverse conditions.  A
 * system call may fail, but a wrong digest ends the program with status 2.
 * DIGEST-FILE has FILE's digest, and then its HMAC under a key of zeroes.
 */
#include "../af_alg/tfm.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

/* Past this, a hash needs the pool. */
#define LONG		(129 * 1024)
#define RESERVE		4
#define STREAMS		(RESERVE + 3)
#define CROWD		300
#define THREADS		64

/*
 * The ways to send.  All but ONCE resume after a short write, as programs do.
 * With a SMALL send buffer, the kernel hashes one splice in several steps.
 */
enum way { MORE, SEND, WRITE, SENDFILE, SPLICE, SMALL_SENDFILE, SMALL_SPLICE, ONCE };

#define WAYS		ONCE

static const char *message, *digests, *argument;
static size_t length;
static int file;
static bool hmac;

static const char *map(const char *name, size_t *size)
{
	int fd = open(name, O_RDONLY);
	void *p;

	*size = lseek(fd, 0, SEEK_END);
	p = mmap(NULL, *size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (p == MAP_FAILED)
		err(1, "%s", name);
	close(fd);
	return p;
}

/* A socket that could not be made is -1, on which each later call fails. */
static int new_tfm(void)
{
	return hmac ? open_tfm("hmac(blake3)", "", 1) : open_tfm("blake3", NULL, 0);
}

static ssize_t splice_some(int op, off_t from)
{
	ssize_t n;
	int fds[2];

	if (pipe(fds))
		err(1, "pipe");
	n = splice(file, &from, fds[1], NULL, length - from, 0);
	n = splice(fds[0], NULL, op, NULL, n, (size_t)from < length ? SPLICE_F_MORE : 0);
	close(fds[0]);
	close(fds[1]);
	return n;
}

/* Send the message from @from on, and return whether that gave a digest. */
static bool complete(int op, size_t from, enum way way)
{
	char got[32];
	ssize_t n;

	if (way == SMALL_SENDFILE || way == SMALL_SPLICE)
		setsockopt(op, SOL_SOCKET, SO_SNDBUF, &(int){ 1 }, sizeof(int));
	for (; from < length; from += n) {
		if (way == WRITE)
			n = write(op, message + from, length - from);
		else if (way == SENDFILE || way == SMALL_SENDFILE)
			n = sendfile(op, file, &(off_t){ from }, length - from);
		else if (way == SPLICE || way == SMALL_SPLICE)
			n = splice_some(op, from);
		else
			n = send(op, message + from, length - from, way == SEND ? 0 : MSG_MORE);
		if (n <= 0 || (way == ONCE && from + n < length))
			return false;
	}
	if (read(op, got, sizeof(got)) != sizeof(got))
		return false;
	if (memcmp(got, digests + hmac * sizeof(got), sizeof(got)))
		errx(2, "wrong digest");
	return true;
}

static int start_on(int op)
{
	if (send(op, message, LONG, MSG_MORE) == LONG)
		return op;
	close(op);
	return -1;
}

static int start(int tfm)
{
	return start_on(accept(tfm, NULL, NULL));
}

static bool finish(int op, size_t from, enum way way)
{
	bool done = complete(op, from, way);

	close(op);
	return done;
}

/* Reach each of the driver's allocations.  Return whether all went well. */
static bool hash_clones_by(enum way first, int step)
{
	int tfm = new_tfm(), ops[STREAMS];
	bool ok = true;

	for (int i = 0; i < STREAMS; i++)
		ops[i] = i ? accept(ops[0], NULL, NULL) : start(tfm);
	for (int i = 0; i < STREAMS; i++)
		ok &= finish(ops[i], LONG, first + i * step % WAYS);
	close(tfm);
	return ok;
}

static bool hash_clones(void)
{
	return hash_clones_by(0, 1);
}

/* If AF_ALG's own allocation fails, resuming gives a wrong digest with any hash. */
static bool hash_clones_once(void)
{
	return hash_clones_by(ONCE, 0);
}

static enum way chosen_way;

static bool hash_clones_as_chosen(void)
{
	return hash_clones_by(chosen_way, 0);
}

static bool load_and_unload(void)
{
	int fd = open(argument, O_RDONLY);
	bool ok = !syscall(SYS_finit_module, fd, "", 0);

	close(fd);
	/* The crypto manager's threads may hold the module for a moment. */
	for (int tries = 0; ok && syscall(SYS_delete_module, "blake3", 0); tries++) {
		if (errno != EAGAIN || tries == 100)
			err(1, "rmmod");
		usleep(100000);
	}
	return ok;
}

/* Fail the first allocation, then the second, and so on until there are no more. */
static int fail_each(const char *name, bool (*action)(void))
{
	int control = open(name, O_RDWR), errors = 0;
	char left[16] = "0";
	bool ok = false;
	int n;

	for (n = 0; left[0] == '0'; errors += !ok) {
		if (dprintf(control, "%d", ++n) < 0)
			err(1, "fail-nth");
		ok = action();
		if (pread(control, left, sizeof(left), 0) < 0 || write(control, "0", 1) < 0)
			err(1, "fail-nth");
	}
	printf("%d allocations failed in turn, and %d of them gave an error\n", n - 1, errors);
	return !ok || n == 1;
}

/* Say that we are ready, and wait to be told to go on. */
static void rest(const char *report)
{
	puts(report);
	getchar();
}

/* On each of @tfms tfms, abandon as many clones as it will take. */
static void fill_quota(int tfms)
{
	while (tfms--) {
		int op = start(new_tfm()), clone = 0;

		for (int i = 0; i < 4200 && clone >= 0; i++) {
			clone = accept(op, NULL, NULL);
			close(clone);
		}
	}
}

/* Hashes that were in progress, and new ones, work after the rest. */
static int bystander(void)
{
	int tfm = new_tfm(), ops[STREAMS];
	bool ok = true;

	for (int i = 0; i < STREAMS; i++)
		ops[i] = start(tfm);
	rest("started");
	for (int i = 0; i < STREAMS; i++)
		ok &= finish(ops[i], LONG, i % WAYS);
	ok &= hash_clones();
	puts(ok ? "right" : "failed");
	return !ok;
}

/* Abandoned hashes have taken the reserve, and a new one works all the same. */
static int after_abandoned(void)
{
	int right = 0;

	for (enum way way = 0; way < WAYS; way++) {
		int tfm = new_tfm();

		for (int i = 0; i < RESERVE; i++)
			close(start(tfm));
		right += finish(accept(tfm, NULL, NULL), 0, way);
		close(tfm);
	}
	return right;
}

/* Many hashes are in progress at once.  Their sockets stay open, so no address is reused. */
static int crowd(int tfm, const char *filler)
{
	int ops[CROWD], right = 0;
	char page[4096];

	for (int i = 0; i < CROWD; i++)
		ops[i] = accept(tfm, NULL, NULL);
	/* Last, or making the sockets would reclaim some of its page cache. */
	for (int fd = open(filler, O_RDONLY); read(fd, page, sizeof(page)) > 0;)
		;
	for (int i = 0; i < CROWD; i++)
		ops[i] = start_on(ops[i]);
	for (int i = 0; i < CROWD; i++)
		right += complete(ops[i], LONG, i % WAYS);
	return right;
}

/* A live hash loses its slot and fails.  Soon after, its socket works again. */
static int reclaimed(void)
{
	int tfm = new_tfm(), ops[WAYS], op, recovered = 0;

	for (enum way way = 0; way < WAYS; way++)
		ops[way] = start(tfm);
	op = start(tfm);
	for (int i = 0; i < 6200 + 2048; i++)
		close(accept(op, NULL, NULL));
	for (enum way way = 0; way < WAYS; way++) {
		if (complete(ops[way], LONG, way))
			errx(1, "the hash kept its slot");
		for (int tries = 0; tries < 4; tries++) {
			if (complete(ops[way], 0, MORE)) {
				recovered++;
				break;
			}
		}
	}
	return recovered;
}

static void *hash_each_way(void *tfm)
{
	long right = 0;

	for (enum way way = 0; way < WAYS; way++) {
		int op = start(*(int *)tfm);

		sched_yield();
		right += finish(op, LONG, way);
	}
	return (void *)right;
}

static int threads(void)
{
	pthread_t ids[THREADS];
	int tfm = new_tfm(), right = 0;
	void *result;

	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&ids[i], NULL, hash_each_way, &tfm))
			errx(1, "no thread");
	for (int i = 0; i < THREADS && !pthread_join(ids[i], &result); i++)
		right += (long)result;
	return right;
}

/* Run one of the above with and without HMAC, and print how many digests each got. */
static int count_digests(const char *action)
{
	for (int i = 0; i < 2; i++) {
		hmac = i;
		printf("%s%d", i ? " " : "",
		       !strcmp(action, "after-abandoned") ? after_abandoned() :
		       !strcmp(action, "crowd") ? crowd(new_tfm(), argument ?: "/dev/null") :
		       !strcmp(action, "reclaimed") ? reclaimed() :
		       !strcmp(action, "threads") ? threads() : -1);
	}
	puts("");
	return 0;
}

int main(int argc, char **argv)
{
	size_t size;

	if (argc < 4)
		errx(1, "usage: stress FILE DIGEST-FILE ACTION [ARG]");
	file = open(argv[1], O_RDONLY);
	message = map(argv[1], &length);
	digests = map(argv[2], &size);
	argument = argv[4];
	setlinebuf(stdout);

	if (!strcmp(argv[3], "once"))
		return !hash_clones();
	if (!strcmp(argv[3], "fail-hashing"))
		return fail_each("/proc/self/fail-nth", hash_clones_once);
	if (!strcmp(argv[3], "fail-loading"))
		return fail_each("/proc/self/fail-nth", load_and_unload);
	if (!strcmp(argv[3], "fail-ours")) {
		for (int i = 0; i < 2 * WAYS; i++) {
			hmac = i % 2;
			chosen_way = i / 2;
			if (fail_each(argument, hash_clones_as_chosen))
				return 1;
		}
		return 0;
	}
	if (!strcmp(argv[3], "hoard")) {
		fill_quota(atoi(argument));
		rest("hoarding");
		return 0;
	}
	if (!strcmp(argv[3], "bystander"))
		return bystander();
	while (!strcmp(argv[3], "forever"))
		puts(hash_clones() ? "right" : "failed");
	return count_digests(argv[3]);
}
