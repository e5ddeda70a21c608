/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Outputs that appear whole or not at all */
#ifndef BLAKE3CTL_OUTPUT_H
#define BLAKE3CTL_OUTPUT_H

#include "io/draft.h"

/**
 * struct output - a file, device or pipe in the making
 * @file: what to write to, at any offset
 * @draft: if the output is a regular file, which commit_output() replaces
 * @stream: if it can't seek.  @file is then a temporary one, which commit_output() copies.
 * @shared: it is a descriptor that we were given, so it is written from where that stands
 *
 * With no @draft or @stream, it is a device, or is written in order, and has no second chance.
 */
struct output {
	struct file file;
	struct draft draft;
	struct file stream;
	bool shared;
};

#define NO_OUTPUT	((struct output){ NO_FILE, NO_DRAFT, NO_FILE })
/* On a struct output variable: what has not been committed at the end of its scope is gone. */
#define __autodiscard	__cleanup(close_output)

/*
 * Start an output that the user named, following links; a NULL @name is standard output.
 * It is refused if it overlaps one of @inputs that is open.  They end with a NULL.
 * @mode is for a file that is new.
 */
struct error *create_output(struct output *output, const char *name, mode_t mode,
			    const struct file *const *inputs);
/* The same for one that is written in order, with write_fully().  It needs no temporary file. */
struct error *create_ordered_output(struct output *output, const char *name, mode_t mode,
				    const struct file *const *inputs);
/* The same for a name that we chose, in @folder.  A link or special file there is replaced. */
struct error *create_output_in(struct output *output, const struct file *folder, const char *name,
			       mode_t mode, const struct file *const *inputs);
/* Give such an output another name in the same folder. */
void rename_output(struct output *output, const char *name);
/* Refuse two outputs that are bound for one name, which need not exist yet. */
struct error *require_other_output(const struct output *output, const struct output *other);
/* Refuse to write to @file if that would change one of @inputs. */
struct error *protect_inputs(const struct file *file, const struct file *const *inputs);
/* Find out that the disk is full before the work.  The output must then get @size bytes. */
struct error *reserve_output(const struct output *output, u64 size);
/* This does nothing to an output that was never created. */
struct error *commit_output(struct output *output);
void close_output(struct output *output);

#endif /* BLAKE3CTL_OUTPUT_H */
