/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands share: arguments, hex and files.  Bad input ends the program. */
#ifndef BLAKE3CTL_CLI_H
#define BLAKE3CTL_CLI_H

#include <blake3_backend.h>
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

/* veritysetup's exit statuses.  The other commands use only the first. */
enum {
	EXIT_INVALID = 1,
	EXIT_CORRUPT = 2,
	EXIT_NO_MEMORY = 3,
	EXIT_DEVICE = 4,
	EXIT_BUSY = 5,
};

#define UTF8_BOM	"\xef\xbb\xbf"

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
};

/* A file, and its name for messages */
struct file {
	const char *name;
	int fd;
};

int cmd_b2sum(int argc, char **argv);
int cmd_bao(int argc, char **argv);
int cmd_fsverity(int argc, char **argv);
int cmd_status(int argc, char **argv);
int cmd_sum(int argc, char **argv);
int cmd_verity(int argc, char **argv);

/* getopt_long(), which also answers --help and --version, and refuses what it does not know */
int next_option(int argc, char **argv, const char *shorts, const struct option *longs,
		const char *usage);

#define OPTION_HELP	1000
#define COMMON_OPTIONS \
	{ "help", no_argument, NULL, OPTION_HELP }, { "version", no_argument, NULL, 'V' }, {}

u64 parse_number(const char *option, const char *text, u64 most);

/* Return how many bytes @len characters of @text hold, or -1 if that is over @most or not hex. */
ssize_t parse_hex(const char *text, size_t len, u8 *out, size_t most);
void print_hex(FILE *to, const u8 *bytes, size_t len);

/* @text, with control characters made visible.  The last four results stay valid. */
const char *shown(const char *text);

void *allocate(size_t size);
unsigned int count_cpus(void);

/* "avx2" for "blake3-avx2", "blake3-kdf-avx2" or "avx2" */
const char *backend_name(const char *driver);
/* That driver's back end, or for NULL the fastest */
const struct blake3_backend *find_backend(const char *driver);

struct file open_file(const char *name, int flags, int status);
/* The size of a regular file or a block device */
u64 file_size(const struct file *file, int status);
/* Read until @len bytes or the end.  Return how many, or -1. */
ssize_t read_fully(int fd, void *buf, size_t len);
/* All of a small file, with a NUL after it */
char *read_small_file(const char *name, size_t most, size_t *len);
void read_at(const struct file *file, void *buf, size_t len, u64 offset);
void write_at(const struct file *file, const void *buf, size_t len, u64 offset);

#endif /* BLAKE3CTL_CLI_H */
