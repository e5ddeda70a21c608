// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Taking a folder's files, and the digests that they must have, from their publisher */

#include <unistd.h>

#include "folder/folder.h"

static bool looks_like_bundle(const struct list *list)
{
	return list->text[strspn(list->text, UTF8_BOM " \t\r\n")] == '{';
}

static struct error *read_bundle(struct folder *folder, const struct list *list)
{
	const struct publisher *from = &folder->from;

	/* Or else the store could put a plain list in the signature's place. */
	if (!looks_like_bundle(list))
		return fail(EXIT_INVALID, "it is no model's signature, which --key and --ca need");
	if (!HAVE_JSON)
		return fail(EXIT_INVALID, "a signature needs json-c, which this build lacks");
	if (list->size > MAX_BUNDLE_SIZE)
		return fail(EXIT_INVALID, "it is longer than %d bytes", MAX_BUNDLE_SIZE);
	return parse_bundle(list, from->key, from->ca, &folder->claims);
}

static int by_place(const void *a, const void *b)
{
	const struct claim *left = a, *right = b;

	return strcmp(left->path, right->path) ?:
	       (left->start > right->start) - (left->start < right->start) ?:
	       (left->line > right->line) - (left->line < right->line);
}

/* Say how @claim fails to follow the one @before it, which is NULL if it is its file's first. */
static const char *check_order(const struct claim *claim, const struct claim *before)
{
	if (before && (before->end == WHOLE_FILE || claim->end == WHOLE_FILE))
		return "its name is repeated";
	if (claim->start > (before ? before->end : 0))
		return "a shard is missing before it";
	return before && claim->start < before->end ? "it overlaps another shard" : NULL;
}

static struct error *refuse(const char *name, const char *unit, const struct claim *claim,
			    const char *path, const char *problem)
{
	if (!problem)
		return NULL;
	return fail(EXIT_INVALID, "%s: %s %zu: %s: %s", name, unit, claim->line, path, problem);
}

/* List the claims' files.  @name is where they came from, which calls each a @unit. */
static struct error *add_claimed(struct folder *folder, const char *name, const char *unit)
{
	struct claim *first = folder->claims.items, *end = first + folder->claims.count;
	const char *single = folder->source.single;

	for (struct claim *claim = first; claim < end; claim++) {
		__autofree char *given = claim->path;

		/* A bundle calls a single file ".". */
		claim->path = xstrdup(single && !strcmp(given, ".") ? single : given);
		try(refuse(name, unit, claim, given, tidy_path(claim->path)));
		if (!single && (store_owns(claim->path) || is_record_path(claim->path)))
			return refuse(name, unit, claim, given, "that name is this tool's own");
	}
	if (first)
		qsort(first, end - first, sizeof(*first), by_place);
	for (struct claim *claim = first; claim < end; claim++) {
		bool goes_on = claim > first && !strcmp(claim[-1].path, claim->path);

		try(refuse(name, unit, claim, claim->path,
			   check_order(claim, goes_on ? claim - 1 : NULL)));
		if (goes_on) {
			claim[-1].has_next = true;
		} else if (!single || !strcmp(claim->path, single)) {
			try(folder_add(folder, claim->path, claim->line, NULL));
			folder->files[folder->count - 1].claims = claim;
		}
	}
	if (!folder->count)
		return fail(EXIT_INVALID, "%s has no checksum of %s", name,
			    single ?: "SHA-256 or SHA-512");
	return folder_sort(folder, name);
}

static struct error *add_signed(struct folder *folder, const struct list *list)
{
	struct error *error = read_bundle(folder, list);

	folder->from.is_signed = true;
	if (error)
		return with_subject(list->name, error);
	return add_claimed(folder, list->name, "resource");
}

/* A name that is cut short is that of no file. */
static struct error *require_last_file(const struct folder *folder, const char *name)
{
	const struct listed *last = folder->files;

	for (const struct listed *file = last; file < folder->files + folder->count; file++)
		last = file->line > last->line ? file : last;
	if (faccessat(folder->source.top.fd, last->path, F_OK, 0))
		return fail_errno(EXIT_CORRUPT, "%s: line %u: %s", name, last->line, last->path);
	return NULL;
}

/* Many editors leave out the last newline, so that alone does not show that a list is cut short. */
static struct error *add_checksums(struct folder *folder, const struct list *list)
{
	struct error *error = parse_claims(list, &folder->claims);

	if (!error)
		error = add_claimed(folder, list->name, "line");
	if (!list->size || list->text[list->size - 1] == '\n')
		return error;
	if (!error)
		error = require_last_file(folder, list->name);
	if (error)
		error->advice = "The list ends in mid-line, so it may have been cut short.";
	return error;
}

struct error *folder_add_published(struct folder *folder)
{
	const struct publisher *from = &folder->from;
	bool is_signed = from->key || from->ca;

	__autoclose struct file file = { "standard input", -1 };

	__autolist struct list list = {};

	if (strcmp(from->name, "-"))
		try(open_file(&file, from->name, O_RDONLY, EXIT_INVALID));
	else
		file.fd = dup(STDIN_FILENO);
	try(read_any_list(&list, &file, is_signed ? MAX_BUNDLE_SIZE : MAX_LIST_SIZE));
	if (is_signed || looks_like_bundle(&list))
		return add_signed(folder, &list);
	return add_checksums(folder, &list);
}
