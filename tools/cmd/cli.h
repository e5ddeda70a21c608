/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the commands share: their tables, arguments and output.  Bad input ends the program. */
#ifndef BLAKE3CTL_CLI_H
#define BLAKE3CTL_CLI_H

#include <err.h>
#include <getopt.h>
#include <unistd.h>

#include "base/observer.h"

/**
 * struct option_row - an option, and its line of --help
 * @name: the long form, or NULL in a heading
 * @key: what next_option() returns.  A letter is also the short form.
 * @value: what --help calls its argument, or NULL if it has none
 * @help: the rest of the line, "" for nothing, or NULL to leave the option out
 * @joined: it shares the line of the next option
 * @column: in a heading, where the help of the options below starts
 */
struct option_row {
	const char *name;
	int key;
	const char *value, *help;
	bool joined;
	int column;
};

#define HEADING(text, at)	{ .help = (text), .column = (at) }

/**
 * struct action - the second word of a command
 * @name: that word
 * @arguments: the rest of its line in --help.  For "NAME", completion offers mapped devices.
 * @run: takes what the command made of its options, and the arguments, up to a NULL
 * @least: the fewest arguments, if the command counts them
 * @most: the most
 * @allowed: the options that it takes, if the command's keys are bits
 * @required: those that it needs
 */
struct action {
	const char *name, *arguments;
	void (*run)(void *arg, char **args);
	int least, most;
	int allowed, required;
};

/**
 * struct command - a row of main.c's table.  Parsing and --help follow it, and completion --help.
 * @name: the first word
 * @summary: its line in the list of commands
 * @arguments: the rest of its usage, if it has no actions
 * @about: what --help says between the usage and the options
 * @actions: up to an empty one, or NULL
 * @options: up to an empty one, or NULL
 * @short_help: -h is --help
 * @run: returns the exit status
 */
struct command {
	const char *name, *summary, *arguments, *about;
	const struct action *actions;
	const struct option_row *options;
	bool short_help;
	int (*run)(const struct command *command, int argc, char **argv);
};

extern const struct command b2sum_command, bao_command, files_command, fsverity_command,
			    image_command, ima_command, list_command, scrub_command, status_command,
			    sum_command, verity_command;
/* The program is one of these commands alone when it is run by that name. */
#define MOUNT_HELPER	"mount.blake3"
#define UMOUNT_HELPER	"umount.blake3"
extern const struct command mount_helper, umount_helper;

/* An offline build ends here, and the compiler drops the calls that follow, which it lacks. */
#define require_kernel() \
	do { \
		if (OFFLINE) \
			errx(EXIT_INVALID, "this needs the kernel, and libraries that " \
			     "a build with OFFLINE=1 leaves out"); \
	} while (0)

/* The same in a build with no libcrypto */
#define require_libcrypto(what) \
	do { \
		if (!HAVE_LIBCRYPTO) \
			errx(EXIT_INVALID, "%s needs OpenSSL 3's libcrypto, which this build %s", \
			     what, OFFLINE ? "with OFFLINE=1 leaves out" : "did not find"); \
	} while (0)

#define for_each_option(row, command) \
	for (const struct option_row *row = (command)->options; \
	     row && (row->name || row->help); row++)

/* No row may have this key. */
#define OPTION_HELP	1000

/* cli.c.  Return the next option's key, or -1.  This answers --help, -? and --version itself. */
int next_option(const struct command *command, int argc, char **argv);
/* getopt_long(), which also answers --version, and refuses what it does not know */
int get_option(int argc, char **argv, const char *shorts, const struct option *longs);
/* Take the action that follows the options, and check it against the keys that were @given. */
const struct action *next_action(const struct command *command, int given, char **argv);
/* Take it, count its arguments, and run it on @arg. */
void run_action(const struct command *command, void *arg, int given, int argc, char **argv);
u64 parse_number(const char *option, const char *text, u64 most);

/* help.c */
void print_usage(const struct command *command);
void print_help(const struct command *command);

/* json.c.  An object that is being put together */
struct json {
	FILE *out;
	char *members;
	size_t size;
};

void json_start(struct json *json);
/* NULL gives null.  A byte that is not UTF-8 becomes U+FFFD. */
void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, u64 number);
/* Make @json->members ready.  The caller frees that text. */
void json_end(struct json *json);
/* Or else print the object as one result, and free it. */
void json_print(struct json *json, int fd);

/* output.c */
/* Print a result with one write, so that no other process's can tear it, or else exit. */
__printf(2, 3) void print_result(int fd, const char *format, ...);
/* Exit, and fail if what went through stdio could not be written. */
_Noreturn void finish(int status);
/* A copy of @text, with control characters and those in @also written as \xNN */
char *escape_text(const char *text, const char *also);
/* @text, with control characters made visible.  The last four results stay valid. */
const char *shown(const char *text);
/* Print an error, and free it. */
void report(struct error *error);
/* If there is an error, print it, put its status in @status, and return false. */
bool reports_success(struct error *error, int *status);
/* If there is an error, print it and exit with its status. */
void must(struct error *error);

/* progress.c.  It draws a bar on standard error, if that is a terminal. */
extern const struct observer terminal;

#endif /* BLAKE3CTL_CLI_H */
