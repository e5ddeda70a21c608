// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hash through AF_ALG as a file of cases says, and report in TAP.  A case is
 *
 *	METHOD ALGORITHM KEY LENGTH RESULT
 *
 * KEY is "-" for none, or "x" and hex.  RESULT is digests with commas between
 * them, or the name of an errno.  Byte i of the input is i % 251.  A line
 * "skip REASON" is reported as a skipped test.
 *
 * libkcapi chooses between send and splice itself and hides its sockets, so the
 * methods that need control of either use the system calls.
 */
#include "tfm.h"

#include <kcapi.h>
#include <sys/param.h>
#include <sys/wait.h>

#define DIGEST_SIZE	32
#define PERIOD		251
#define WINDOW		(PERIOD * 4096 * 4)
#define CLONE_TAIL	300000	/* as in cases.py */

/* The first WINDOW bytes of the input, starting on a page. */
static _Alignas(4096) uint8_t pattern[WINDOW];

/* The case in hand, which has a process to itself.  With no key, @key is NULL. */
static char method[32], algorithm[64], wanted[256], got[256];
static unsigned long long len;
static uint8_t *key;
static size_t key_len;

static _Noreturn void give_verdict(const char *result)
{
	bool wrong = strcmp(result, wanted);

	if (wrong)
		printf("# wanted: %s\n#    got: %s\n", wanted, result);
	/* exit() would move the parent's place in the file of cases. */
	_exit(wrong);
}

/* The first error ends the case, as its result.  libkcapi returns them as the kernel does. */
static long kcapi(long ret)
{
	if (ret < 0)
		give_verdict(strerrorname_np(-ret) ?: "?");
	return ret;
}

static long sys(long ret)
{
	return kcapi(ret < 0 ? -errno : ret);
}

static void add_digest(const uint8_t *digest, long size)
{
	char *end = got[0] ? stpcpy(strchr(got, 0), ",") : got;

	for (int i = 0; i < size; i++)
		end += sprintf(end, "%02x", digest[i]);
}

static void with_libkcapi(bool one_shot)
{
	uint8_t out[DIGEST_SIZE];
	struct kcapi_handle *handle;

	kcapi(len > WINDOW ? -E2BIG : kcapi_md_init(&handle, algorithm, 0));
	if (key)
		kcapi(kcapi_md_setkey(handle, key, key_len));
	if (one_shot) {
		add_digest(out, kcapi(kcapi_md_digest(handle, pattern, len, out, sizeof(out))));
		return;
	}
	/* Growing pieces, so that it both sends and splices. */
	for (size_t pos = 0, n; pos < len; pos += n) {
		n = MIN(2 * pos + 1, len - pos);
		kcapi(kcapi_md_update(handle, pattern + pos, n));
	}
	add_digest(out, kcapi(kcapi_md_final(handle, out, sizeof(out))));
}

/* Send bytes [pos, end) of the input, from @skew periods into the buffer. */
static void send_range(int op, uint64_t pos, uint64_t end, size_t skew)
{
	while (pos < end) {
		size_t offset = pos % PERIOD + skew * PERIOD;

		pos += sys(send(op, pattern + offset, MIN(end - pos, WINDOW - offset), MSG_MORE));
	}
}

static void finish(int op)
{
	uint8_t out[DIGEST_SIZE];

	add_digest(out, sys(read(op, out, sizeof(out))));
}

static void splice_all(int op)
{
	ssize_t queued = 0, n;
	int pipes[2];

	sys(pipe(pipes));
	for (uint64_t pos = 0; pos < len; pos += n, queued -= n) {
		struct iovec iov = { pattern + pos % WINDOW, MIN(len - pos, WINDOW - pos % WINDOW) };

		if (!queued)
			queued = sys(vmsplice(pipes[1], &iov, 1, 0));
		n = sys(splice(pipes[0], NULL, op, NULL, queued, SPLICE_F_MORE));
	}
}

/* Clone after the input.  One socket ends there.  Return the other, which gets a tail. */
static int with_clone(int op, bool clone_goes_on)
{
	int clone, longer;

	send_range(op, 0, len, 0);
	clone = sys(accept(op, NULL, NULL));
	longer = clone_goes_on ? clone : op;
	/* Each gets its turn while the other is still in progress. */
	send_range(longer, len, len + CLONE_TAIL / 2, 0);
	finish(clone_goes_on ? op : clone);
	send_range(longer, len + CLONE_TAIL / 2, len + CLONE_TAIL, 0);
	return longer;
}

/* Other sockets on the tfm are closed midway while @op is in progress. */
static void among_abandoned(int tfm, int op)
{
	send_range(op, 0, len / 2, 0);
	for (int i = 0; i < 8; i++) {
		int other = sys(accept(tfm, NULL, NULL));

		send_range(other, i + 1, len / 4, 0);
		close(other);
	}
	send_range(op, len / 2, len, 0);
}

static void with_sockets(void)
{
	int tfm = sys(open_tfm(algorithm, key, key_len)), op = sys(accept(tfm, NULL, NULL));

	/* With no input this reads without ever having sent. */
	if (!strcmp(method, "send"))
		send_range(op, 0, len, 0);
	/* The kernel hashes a page at a time, so an odd address shifts every chunk. */
	else if (!strcmp(method, "unaligned"))
		send_range(op, 0, len, 1);
	else if (!strcmp(method, "splice"))
		splice_all(op);
	else if (!strcmp(method, "clone-ends-first") || !strcmp(method, "clone-goes-on"))
		op = with_clone(op, strstr(method, "goes-on"));
	else if (!strcmp(method, "abandon"))
		among_abandoned(tfm, op);
	else
		errx(2, "unknown method %s", method);
	finish(op);
}

static void run_case(int number, const char *line)
{
	int status = -1;
	char *hex;

	if (sscanf(line, "%31s %63s %ms %llu %255s", method, algorithm, &hex, &len, wanted) != 5)
		errx(2, "bad case: %s", line);
	key = *hex == 'x' ? (uint8_t *)hex : NULL;
	key_len = strlen(hex) / 2;
	for (size_t i = 0; i < key_len; i++)
		key[i] = strtoul((char []){ hex[2 * i + 1], hex[2 * i + 2], 0 }, NULL, 16);

	if (!fork()) {
		if (!strcmp(method, "digest") || !strcmp(method, "update"))
			with_libkcapi(!strcmp(method, "digest"));
		else
			with_sockets();
		give_verdict(got);
	}
	wait(&status);
	printf("%s %d - %s, %s, %llu bytes", status ? "not ok" : "ok", number, algorithm, method,
	       len);
	if (key)
		printf(", %zu-byte key", key_len);
	printf("\n");
	free(hex);
}

int main(int argc, char **argv)
{
	char *line = NULL;
	size_t size = 0;
	int count = 0;

	if (argc != 2 || !freopen(argv[1], "r", stdin))
		errx(2, "usage: client CASES, a file that it can read");
	for (size_t i = 0; i < WINDOW; i++)
		pattern[i] = i % PERIOD;

	/* Keep the results so far if the kernel dies. */
	setlinebuf(stdout);
	while (getline(&line, &size, stdin) > 0) {
		if (!strncmp(line, "skip ", 5))
			printf("ok %d # SKIP %s", ++count, line + 5);
		else
			run_case(++count, line);
	}
	printf("1..%d\n", count);
	return ferror(stdin);
}
