/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How a job says what went wrong.  Only cmd/ prints that. */
#ifndef BLAKE3CTL_ERROR_H
#define BLAKE3CTL_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#define __cleanup(function)	__attribute__((__cleanup__(function)))
#define __printf(text, first)	__attribute__((__format__(printf, text, first)))

/* veritysetup's exit statuses.  The other commands use only the first. */
enum {
	EXIT_INVALID = 1,
	EXIT_CORRUPT = 2,
	EXIT_NO_MEMORY = 3,
	EXIT_DEVICE = 4,
	EXIT_BUSY = 5,
};

/**
 * struct error - a failure
 * @status: the exit status that it deserves
 * @number: the errno behind it, or 0
 * @message: what failed and why.  Names are as they came: the printer escapes them.
 * @advice: a fixed second line, or NULL
 *
 * A call that can fail returns one, or NULL.  Whoever has it, in any thread, passes it on or
 * frees it.
 */
struct error {
	int status, number;
	const char *message, *advice;
};

/* Make a call, and if it fails, return its error. */
#define try(call) \
	do { \
		struct error *_error = (call); \
		if (_error) \
			return _error; \
	} while (0)

__printf(3, 4) struct error *new_error(int status, bool with_errno, const char *format, ...);
#define fail(status, ...)	new_error(status, false, __VA_ARGS__)
/* This adds ": " and errno's text. */
#define fail_errno(status, ...)	new_error(status, true, __VA_ARGS__)
/* Only @number's text, for a caller that will name the subject.  NULL if it is 0. */
struct error *error_of(int number);

/* Put "@subject: " before the message.  This takes over @error. */
struct error *with_subject(const char *subject, struct error *error);
struct error *with_advice(struct error *error, const char *advice);
struct error *with_number(struct error *error, int number);
void free_error(struct error *error);
/* Whether a call succeeds, where its error does not matter.  This frees the error. */
bool succeeds(struct error *error);

#endif /* BLAKE3CTL_ERROR_H */
