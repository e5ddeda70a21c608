// SPDX-License-Identifier: GPL-2.0-only
/* Arguments and text */

#include <ctype.h>
#include <sched.h>

#include "cli.h"

int next_option(int argc, char **argv, const char *shorts, const struct option *longs,
		const char *usage)
{
	int option = getopt_long(argc, argv, shorts, longs, NULL);

	switch (option) {
	case OPTION_HELP:
		fputs(usage, stdout);
		exit(0);
	case 'V':
		puts("blake3ctl " VERSION);
		exit(0);
	case '?':
		errx(EXIT_INVALID, "try --help");
	}
	return option;
}

u64 parse_number(const char *option, const char *text, u64 most)
{
	char *end;
	u64 value;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((u8)*text) || *end || errno || value > most)
		errx(EXIT_INVALID, "%s takes a whole number up to %" PRIu64 ", not '%s'", option,
		     most, shown(text));
	return value;
}

ssize_t parse_hex(const char *text, size_t len, u8 *out, size_t most)
{
	if (len % 2 || len / 2 > most)
		return -1;
	for (size_t i = 0; i < len; i += 2) {
		char pair[] = { text[i], text[i + 1], 0 };

		if (!isxdigit((u8)pair[0]) || !isxdigit((u8)pair[1]))
			return -1;
		out[i / 2] = strtoul(pair, NULL, 16);
	}
	return len / 2;
}

void print_hex(FILE *to, const u8 *bytes, size_t len)
{
	static const char digits[] = "0123456789abcdef";

	for (; len--; bytes++) {
		putc(digits[*bytes >> 4], to);
		putc(digits[*bytes & 15], to);
	}
}

const char *shown(const char *text)
{
	static __thread char *results[4];
	static __thread unsigned int next;
	char **result = &results[next++ % ARRAY_SIZE(results)], *to;
	int saved = errno;

	free(*result);
	*result = allocate(4 * strlen(text) + 1);
	for (to = *result; *text; text++)
		to += sprintf(to, iscntrl((u8)*text) ? "\\x%02x" : "%c", (u8)*text);
	*to = 0;
	errno = saved;
	return *result;
}

/* On a page boundary, which splice and the lanes both like */
void *allocate(size_t size)
{
	void *p;

	errno = posix_memalign(&p, 4096, size);
	if (errno)
		err(EXIT_NO_MEMORY, "can't get %zu bytes of memory", size);
	return p;
}

unsigned int count_cpus(void)
{
	cpu_set_t cpus;

	/* It fails only where there are more CPUs than the set holds. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
}

const struct blake3_backend *find_backend(const char *driver)
{
	const struct blake3_backend *backends[BLAKE3_MAX_BACKENDS];
	unsigned int count = blake3_get_backends(backends);

	while (count--) {
		if (!driver || !strcmp(backend_name(driver), backends[count]->name))
			return backends[count];
	}
	errx(EXIT_INVALID, "'%s' is not a driver that this CPU can run", shown(driver));
}

const char *backend_name(const char *driver)
{
	if (!strncmp(driver, "blake3-kdf-", 11))
		return driver + 11;
	return strncmp(driver, "blake3-", 7) ? driver : driver + 7;
}
