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
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <kcapi.h>
#include <linux/if_alg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#define DIGEST_SIZE	32
#define PERIOD		251
#define WINDOW		(PERIOD * 4096 * 4)
#define CLONE_TAIL	300000	/* as in cases.py */

struct test {
	char algorithm[64];
	bool keyed;
	size_t key_len;
	uint8_t key[16384];
	unsigned long long len;
	char result[256];	/* what we got */
};

/* The first WINDOW bytes of the input, starting on a page. */
static uint8_t *pattern;

static void add_digest(struct test *t, const uint8_t *digest)
{
	char *end = strchr(t->result, 0);

	if (end != t->result)
		*end++ = ',';
	for (int i = 0; i < DIGEST_SIZE; i++)
		end += sprintf(end, "%02x", digest[i]);
}

/* Functions below return 0 or a negative errno, unless they say otherwise. */

static int with_libkcapi(struct test *t, bool one_shot)
{
	uint8_t digest[DIGEST_SIZE];
	struct kcapi_handle *handle;
	ssize_t ret;

	if (t->len > WINDOW)
		return -E2BIG;
	ret = kcapi_md_init(&handle, t->algorithm, 0);
	if (ret)
		return ret;
	if (t->keyed)
		ret = kcapi_md_setkey(handle, t->key, t->key_len);

	if (ret >= 0 && one_shot) {
		ret = kcapi_md_digest(handle, pattern, t->len, digest, sizeof(digest));
	} else {
		/* Growing pieces, so that it both sends and splices. */
		for (size_t pos = 0, n; ret >= 0 && pos < t->len; pos += n) {
			n = MIN(2 * pos + 1, t->len - pos);
			ret = kcapi_md_update(handle, pattern + pos, n);
		}
		if (ret >= 0)
			ret = kcapi_md_final(handle, digest, sizeof(digest));
	}
	kcapi_md_destroy(handle);
	if (ret != DIGEST_SIZE)
		return ret < 0 ? ret : -EIO;
	add_digest(t, digest);
	return 0;
}

/* Return a socket, or a negative errno. */
static int accept_from(int fd)
{
	int op = accept(fd, NULL, NULL);

	return op < 0 ? -errno : op;
}

static int bind_tfm(int tfm, const struct test *t)
{
	struct sockaddr_alg addr = { .salg_family = AF_ALG, .salg_type = "hash" };

	memcpy(addr.salg_name, t->algorithm, sizeof(addr.salg_name));
	if (bind(tfm, (struct sockaddr *)&addr, sizeof(addr)))
		return -errno;
	if (t->keyed && setsockopt(tfm, SOL_ALG, ALG_SET_KEY, t->key, t->key_len))
		return -errno;
	return 0;
}

/* Send bytes [pos, end) of the input, from @skew periods into the buffer. */
static int send_range(int op, uint64_t pos, uint64_t end, size_t skew)
{
	while (pos < end) {
		size_t offset = pos % PERIOD + skew * PERIOD;
		ssize_t n = send(op, pattern + offset, MIN(end - pos, WINDOW - offset),
				 MSG_MORE);

		if (n < 0)
			return -errno;
		pos += n;
	}
	return 0;
}

static int finish(struct test *t, int op)
{
	uint8_t digest[DIGEST_SIZE];
	ssize_t n = read(op, digest, sizeof(digest));

	if (n != DIGEST_SIZE)
		return n < 0 ? -errno : -EIO;
	add_digest(t, digest);
	return 0;
}

/* With no input this reads without ever having sent. */
static int by_send(struct test *t, int op)
{
	return send_range(op, 0, t->len, 0) ?: finish(t, op);
}

/* The kernel hashes a page at a time, so an odd address shifts every chunk. */
static int by_unaligned_send(struct test *t, int op)
{
	return send_range(op, 0, t->len, 1) ?: finish(t, op);
}

static int by_splice(struct test *t, int op)
{
	ssize_t queued = 0, n = 0;
	int pipes[2], ret;

	if (pipe(pipes))
		return -errno;
	for (uint64_t pos = 0; pos < t->len; pos += n, queued -= n) {
		struct iovec iov = {
			.iov_base = pattern + pos % WINDOW,
			.iov_len = MIN(t->len - pos, WINDOW - pos % WINDOW),
		};

		if (!queued)
			queued = vmsplice(pipes[1], &iov, 1, 0);
		n = queued < 0 ? -1 : splice(pipes[0], NULL, op, NULL, queued, SPLICE_F_MORE);
		if (n < 0)
			break;
	}
	ret = n < 0 ? -errno : finish(t, op);
	close(pipes[0]);
	close(pipes[1]);
	return ret;
}

/* Clone after the input.  One socket ends there, and the other gets a tail. */
static int with_clone(struct test *t, int op, bool clone_goes_on)
{
	int clone = send_range(op, 0, t->len, 0) ?: accept_from(op);
	int shorter = clone_goes_on ? op : clone;
	int longer = clone_goes_on ? clone : op;
	int ret;

	if (clone < 0)
		return clone;
	/* Each gets its turn while the other is still in progress. */
	ret = send_range(longer, t->len, t->len + CLONE_TAIL / 2, 0) ?:
	      finish(t, shorter) ?:
	      send_range(longer, t->len + CLONE_TAIL / 2, t->len + CLONE_TAIL, 0) ?:
	      finish(t, longer);
	close(clone);
	return ret;
}

/* Other sockets on the tfm are closed midway while @op is in progress. */
static int among_abandoned(struct test *t, int tfm, int op)
{
	int ret = send_range(op, 0, t->len / 2, 0);

	for (int i = 0; !ret && i < 8; i++) {
		int other = accept_from(tfm);

		if (other < 0)
			return other;
		ret = send_range(other, i + 1, t->len / 4, 0);
		close(other);
	}
	return ret ?: send_range(op, t->len / 2, t->len, 0) ?: finish(t, op);
}

static int with_sockets(struct test *t, const char *method)
{
	int tfm = socket(AF_ALG, SOCK_SEQPACKET, 0);
	int op, ret;

	if (tfm < 0)
		return -errno;
	op = bind_tfm(tfm, t) ?: accept_from(tfm);
	if (op < 0) {
		close(tfm);
		return op;
	}

	if (!strcmp(method, "send"))
		ret = by_send(t, op);
	else if (!strcmp(method, "unaligned"))
		ret = by_unaligned_send(t, op);
	else if (!strcmp(method, "splice"))
		ret = by_splice(t, op);
	else if (!strcmp(method, "clone-ends-first"))
		ret = with_clone(t, op, false);
	else if (!strcmp(method, "clone-goes-on"))
		ret = with_clone(t, op, true);
	else if (!strcmp(method, "abandon"))
		ret = among_abandoned(t, tfm, op);
	else
		errx(2, "unknown method %s", method);

	close(op);
	close(tfm);
	return ret;
}

static void parse_key(struct test *t, const char *text)
{
	t->keyed = *text++ == 'x';
	t->key_len = strlen(text) / 2;
	if (t->key_len > sizeof(t->key))
		errx(2, "key too long");
	for (size_t i = 0; i < t->key_len; i++) {
		char byte[] = { text[2 * i], text[2 * i + 1], 0 };

		t->key[i] = strtoul(byte, NULL, 16);
	}
}

static void run_case(int number, const char *line)
{
	char method[32], wanted[256], *key;
	struct test t = {};
	bool ok;
	int ret;

	if (sscanf(line, "%31s %63s %ms %llu %255s", method, t.algorithm, &key, &t.len,
		   wanted) != 5)
		errx(2, "bad case: %s", line);
	parse_key(&t, key);
	free(key);

	if (!strcmp(method, "digest"))
		ret = with_libkcapi(&t, true);
	else if (!strcmp(method, "update"))
		ret = with_libkcapi(&t, false);
	else
		ret = with_sockets(&t, method);
	if (ret)
		snprintf(t.result, sizeof(t.result), "%s", strerrorname_np(-ret) ?: "?");

	ok = !strcmp(t.result, wanted);
	if (!ok)
		printf("# wanted: %s\n#    got: %s\n", wanted, t.result);
	printf("%s %d - %s, %s, %llu bytes", ok ? "ok" : "not ok", number, t.algorithm,
	       method, t.len);
	if (t.keyed)
		printf(", %zu-byte key", t.key_len);
	printf("\n");
}

int main(int argc, char **argv)
{
	char *line = NULL;
	size_t size = 0;
	int count = 0;
	FILE *cases;

	if (argc != 2)
		errx(2, "usage: client CASES");
	cases = fopen(argv[1], "r");
	if (!cases)
		err(2, "%s", argv[1]);

	pattern = aligned_alloc(4096, WINDOW);
	if (!pattern)
		err(2, "input buffer");
	for (size_t i = 0; i < WINDOW; i++)
		pattern[i] = i % PERIOD;

	/* Keep the results so far if the kernel dies. */
	setlinebuf(stdout);
	while (getline(&line, &size, cases) > 0) {
		if (!strncmp(line, "skip ", 5))
			printf("ok %d # SKIP %s", ++count, line + 5);
		else
			run_case(++count, line);
	}
	if (ferror(cases))
		err(2, "%s", argv[1]);
	printf("1..%d\n", count);
	return 0;
}
