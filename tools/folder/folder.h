/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Ordinary files that are verified against their list of digests.  docs/files.md has the format. */
#ifndef BLAKE3CTL_FOLDER_H
#define BLAKE3CTL_FOLDER_H

#include <uapi/blake3fs_limits.h>

#include "folder/source.h"
#include "mount/mount.h"
#include "store/store.h"

enum kind { KIND_FILE, KIND_FOLDER, KIND_LINK };

/**
 * struct listed - a file of a list, or an empty folder or a link of a record
 * @path: relative to the folder
 * @line: where the list or the record has it, counting from 1
 * @kind: an enum kind
 * @is_executable: the record says so of this file
 * @target: a link's, or NULL
 * @claims: the first of the publisher's digests for a file, or NULL
 * @digest: a file's
 */
struct listed {
	char *path;
	u32 line;
	u8 kind;
	bool is_executable;
	char *target;
	const struct claim *claims;
	u8 digest[BLAKE3_DIGEST_SIZE];
};

/* The type in the mode of an entry that is no file */
static inline mode_t recorded_type(const struct listed *entry)
{
	return entry->kind == KIND_LINK ? S_IFLNK : S_IFDIR;
}

/**
 * struct publisher - where a seal finds the publisher's digests
 * @name: a list or a bundle, "-" for standard input, or NULL
 * @key: the public key that must have signed the bundle, or NULL
 * @ca: the root that must have certified its signer, or NULL
 * @single: a single file's digest, if its end is not 0
 * @is_signed: @name has turned out to be a bundle
 */
struct publisher {
	const char *name, *key, *ca;
	struct claim single;
	bool is_signed;
};

/**
 * struct folder - a folder, or one file, and its list
 * @observer: hears of progress, and of each damaged file
 * @digest: the one that the user trusts
 * @named_list: the list that the user named, or NULL
 * @named_store: the folder for lists and trees that the user named, or NULL
 * @from: the publisher's digests
 * @excludes: the patterns of what a seal leaves out
 * @exclude_count: how many there are
 * @keeps_defaults: a seal does not leave out .git and the like
 * @is_exact: links and executable bits are recorded
 * @covering_digest: in hex, that of a mount of the source over itself, or ""
 * @source: where the files are
 * @store: where their list and trees are
 * @list: the list's text, once it is known and for as long as it is needed
 * @record: the record's text, if there is one
 * @claims: the publisher's digests, once they are read
 * @is_partial: a walk has met something that version 0.2 sealed otherwise
 * @files: the files and what the record adds, once they are known
 * @count: how many there are
 * @audience: who can read every one of them
 */
struct folder {
	const struct observer *observer;
	u8 digest[BLAKE3_DIGEST_SIZE];
	const char *named_list, *named_store;
	struct publisher from;
	const char **excludes;
	size_t exclude_count;
	bool keeps_defaults, is_exact;
	char covering_digest[DIGEST_HEX_SIZE];

	struct source source;
	struct store store;
	struct list list, record;
	struct claims claims;
	bool is_partial;
	struct listed *files;
	size_t count;
	struct audience audience;
};

/* folder.c */
extern const struct tree_words file_words;

void folder_init(struct folder *folder, const struct observer *observer);
/* Open the folder or the single file @name. */
struct error *folder_open(struct folder *folder, const char *name);
void folder_release(struct folder *folder);
/* The folder's store, which lets only the audience that is known so far read what it writes */
struct store *folder_store(struct folder *folder);
/* Open a file of the list as the data of @tree, which gets the digest that is listed. */
struct error *folder_open_file(struct finder *finder, const struct listed *file, struct tree *tree);

/**
 * struct tally - the files that have failed, where one failure does not stop the others
 * @count: how many there are
 * @is_damaged: not all of them were only refused
 */
struct tally {
	size_t count;
	bool is_damaged;
};

/* Count one file's @error, and give it to the observer.  It may be NULL. */
void folder_tally(const struct folder *folder, struct tally *tally, struct error *error);
/* Fail if any file has.  The status is that of damage only if there is a list to be @checked. */
struct error *folder_verdict(const struct folder *folder, const struct tally *tally, bool checked);

/* list.c.  Refuse a @count of files, links and empty folders that a mount can't have. */
struct error *folder_require_count(const struct folder *folder, size_t count);
/* Add a file.  Its @digest may be NULL. */
struct error *folder_add(struct folder *folder, const char *path, size_t line, const u8 *digest);
/* Drop each "./" and repeated slash.  Return NULL, or what is wrong. */
const char *tidy_path(char *path);
void folder_clear(struct folder *folder);
/* Add the files that @list names and what its record adds, and sort them. */
struct error *folder_parse_list(struct folder *folder, const struct list *list);
/* Sort the files so that each folder's are together, and drop repeats. */
struct error *folder_sort(struct folder *folder, const char *list_name);
/* Make @folder->list and @folder->record. */
struct error *folder_format_list(struct folder *folder);
/* The file at @path among the sorted files, or NULL */
struct listed *folder_look_up(const struct folder *folder, const char *path);
struct listed *look_up_in(struct listed *files, size_t count, const char *path);
/* Whether any of the sorted files lies below @path */
bool folder_has_below(const struct folder *folder, const char *path);
/* Whether @path is the record's, or lies below that */
bool is_record_path(const char *path);

/* record.c.  Make the record of @entries, which are in byte order.  A needless one has no text. */
void format_record(struct list *record, struct listed *const *entries, size_t count, bool is_exact);
/* Add what @folder->record says to the sorted files of its list. */
struct error *parse_record(struct folder *folder);

/* exact.c.  If the sorted files include a record, read it, and put what it says in its place. */
struct error *folder_read_record(struct folder *folder);
/* Whether the file that has the record's name in the folder is one */
bool folder_has_record(const struct folder *folder);
/* The error for a folder that needs a record, where that file is none */
struct error *folder_refuse_record(const struct folder *folder);
/* Set the kind, target and executable bit of @entry from its path, which is not followed. */
struct error *examine_entry(struct finder *finder, struct listed *entry);
/* Say how those three differ, or return NULL. */
const char *entry_difference(const struct listed *was, const struct listed *is);
/* Name each way in which the folder differs from its record.  Return how many there are. */
size_t folder_name_differences(const struct folder *folder);
void folder_name_outward_links(const struct folder *folder);

/**
 * enum purpose - why a folder is walked
 * @TO_SEAL: to make a new list.  What is left out gets a notice, and our own output is refused.
 * @TO_MOUNT: to make the list that a plain seal would make
 * @AS_WHOLE: the same, with no record and nothing left out by default, as version 0.2 sealed it
 */
enum purpose { TO_SEAL, TO_MOUNT, AS_WHOLE };

/* walk.c.  Add each file that is in the folder. */
struct error *folder_add_all(struct folder *folder, enum purpose purpose);
/* Count the files that are in the folder and not among the sorted files. */
size_t folder_count_unlisted(const struct folder *folder, bool names_each);

/* from.c.  Add the files that @folder->from names, with their claims. */
struct error *folder_add_published(struct folder *folder);

/* hash.c.  Hash @tree's data.  @buffer has room for one byte more than a small file. */
struct error *hash_small_file(const struct tree *tree, u8 *buffer, u8 digest[BLAKE3_DIGEST_SIZE]);
/*
 * Hash the files.  If their digests @are_known, they must have them.  With @make_trees, also
 * write the large files' trees.
 */
struct error *folder_hash(struct folder *folder, bool are_known, bool make_trees);

/* seal.c.  Write the trees and the list.  Set @folder->digest, unless that @is_known. */
struct error *folder_seal(struct folder *folder, bool is_known);
/* Get the files of the list that has the digest, if need be by hashing.  Say if @hashed. */
struct error *folder_find_list(struct folder *folder, bool keep, bool *hashed);

/* verify.c.  With @is_strict, a file that is not listed is damage. */
struct error *folder_verify(struct folder *folder, bool is_strict);

/* uncover.c.  If @name lies under a mount of itself, take that away for this process alone. */
struct error *folder_uncover(struct folder *folder, const char *name);

/* scrub.c.  Check all the backing files and trees of the mount that @point is in. */
struct error *folder_scrub(const struct file *point, const struct observer *observer);

/* mount.c.  This opens the source @name. */
struct error *folder_mount(struct folder *folder, const char *name, bool is_single,
			   const struct mount_request *request);
struct error *folder_remount(const struct folder *folder, const struct mount_request *request);

/* entries.c.  Look up each file, and see that a large one has its tree.  Tell @context. */
struct error *folder_send_entries(struct folder *folder, const struct file *context);

#endif /* BLAKE3CTL_FOLDER_H */
