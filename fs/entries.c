// SPDX-License-Identifier: GPL-2.0-only
/* The table of files, folders and links: checking the mounter's entries, and searching them */

#include "blake3fs.h"

struct b3fs_batch {
	struct list_head node;
	size_t len;
	u8 bytes[] __aligned(8);
};

static size_t b3fs_entry_size(const struct blake3fs_entry *entry)
{
	return ALIGN(b3fs_name(entry) - (const char *)entry + entry->name_len + entry->path_len +
		     S_ISLNK(entry->mode), 8);
}

static int b3fs_compare(const struct blake3fs_entry *entry, u32 parent, const char *name, size_t len)
{
	if (entry->parent != parent)
		return entry->parent < parent ? -1 : 1;
	return memcmp(b3fs_name(entry), name, min_t(size_t, entry->name_len, len)) ?:
	       (int)entry->name_len - (int)len;
}

static bool b3fs_is_name(const char *name, size_t len)
{
	return len && len <= NAME_MAX && !memchr(name, '/', len) && !memchr(name, 0, len) &&
	       (len > 2 || memcmp(name, "..", len));
}

/* Say what is wrong with the next entry, which must fit in @room bytes, or return NULL. */
static const char *b3fs_entry_fault(const struct b3fs *fs, const struct blake3fs_entry *entry,
				    size_t room)
{
	const char *name;

	if (room < sizeof(*entry) || room < b3fs_entry_size(entry))
		return "is cut short";
	name = b3fs_name(entry);
	if ((entry->mode & ~0755) != S_IFREG && (entry->mode & ~0755) != S_IFDIR &&
	    entry->mode != (S_IFLNK | 0777))
		return "has a bad mode";
	if (entry->uid == U32_MAX || entry->gid == U32_MAX || entry->opener_uid == U32_MAX ||
	    entry->opener_gid == U32_MAX)
		return "has a bad user or group";
	if (entry->mtime_nsec >= NSEC_PER_SEC)
		return "has a bad time";
	if (entry->backing >= fs->backing_count)
		return "has no backing folder";
	if (entry->path_len >= PATH_MAX || memchr(name + entry->name_len, 0, entry->path_len))
		return "has a bad path";
	if (S_ISLNK(entry->mode) && (!entry->path_len || name[entry->name_len + entry->path_len]))
		return "has a bad target";
	if (!fs->count)
		return !S_ISDIR(entry->mode) || entry->parent || entry->name_len ?
		       "is not the top folder" : NULL;
	if (!b3fs_is_name(name, entry->name_len))
		return "has a bad name";
	if (entry->parent >= fs->count)
		return "comes before its folder";
	if (b3fs_compare(fs->last, entry->parent, name, entry->name_len) >= 0)
		return "is a duplicate, or is out of order";
	if ((S_ISDIR(entry->mode) ? fs->count - 1 - fs->file_count : fs->file_count) ==
	    BLAKE3FS_MAX_FILES)
		return "is one too many";
	return NULL;
}

/* Check and add the entries of one "entries" parameter.  If any is refused, none is added. */
int b3fs_add_entries(struct fs_context *fc, const void *bytes, size_t len)
{
	struct b3fs *fs = fc->s_fs_info;
	const struct blake3fs_entry *last = fs->last;
	u32 count = fs->count, file_count = fs->file_count;
	struct b3fs_batch *batch;
	size_t at;

	if (!fs->has_interface)
		return invalfc(fc, "the mounter is older than this module; upgrade blake3ctl");
	if (len > BLAKE3FS_MAX_BATCH)
		return invalfc(fc, "a batch of entries is too long");
	batch = kvmalloc(struct_size(batch, bytes, len), GFP_KERNEL_ACCOUNT);
	if (!batch)
		return -ENOMEM;
	batch->len = len;
	memcpy(batch->bytes, bytes, len);

	for (at = 0; at < len; at += b3fs_entry_size(fs->last)) {
		const struct blake3fs_entry *entry = (const void *)&batch->bytes[at];
		const char *fault = b3fs_entry_fault(fs, entry, len - at);

		if (fault) {
			errorfc(fc, "entry %u %s", fs->count, fault);
			fs->last = last;
			fs->count = count;
			fs->file_count = file_count;
			kvfree(batch);
			return -EINVAL;
		}
		fs->last = entry;
		fs->count++;
		fs->file_count += !S_ISDIR(entry->mode);
	}
	list_add_tail(&batch->node, &fs->batches);
	return 0;
}

/* Build fs->entries, once all entries are added.  Return -ENOTDIR if a parent is no folder. */
int b3fs_index_entries(struct b3fs *fs)
{
	const struct blake3fs_entry *entry;
	struct b3fs_batch *batch;
	u32 number = 0;
	size_t at;

	fs->entries = kvmalloc_array(fs->count, sizeof(*fs->entries), GFP_KERNEL_ACCOUNT);
	if (!fs->entries)
		return -ENOMEM;
	list_for_each_entry(batch, &fs->batches, node) {
		for (at = 0; at < batch->len; at += b3fs_entry_size(entry)) {
			entry = (const void *)&batch->bytes[at];
			fs->entries[number++] = entry;
			if (!S_ISDIR(fs->entries[entry->parent]->mode))
				return -ENOTDIR;
		}
		cond_resched();
	}
	return 0;
}

void b3fs_free_entries(struct b3fs *fs)
{
	struct b3fs_batch *batch, *next;

	list_for_each_entry_safe(batch, next, &fs->batches, node)
		kvfree(batch);
	kvfree(fs->entries);
}

/* The number of the first entry that does not sort before (@parent, @name), or @fs->count */
u32 b3fs_search(const struct b3fs *fs, u32 parent, const char *name, size_t len)
{
	u32 low = 1, high = fs->count;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (b3fs_compare(fs->entries[middle], parent, name, len) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A file's path from the top of the mount, with @suffix appended.  The caller frees it. */
char *b3fs_path(const struct b3fs *fs, const struct blake3fs_entry *entry, const char *suffix)
{
	const struct blake3fs_entry *at;
	size_t len = 0;
	char *path;

	for (at = entry; at->name_len; at = fs->entries[at->parent]) {
		len += at->name_len + 1;
		if (len > PATH_MAX)
			return ERR_PTR(-ENAMETOOLONG);
	}
	path = kmalloc(len + strlen(suffix), GFP_KERNEL);
	if (!path)
		return ERR_PTR(-ENOMEM);

	memcpy(path + --len, suffix, strlen(suffix) + 1);
	for (at = entry; ; at = fs->entries[at->parent]) {
		len -= at->name_len;
		memcpy(path + len, b3fs_name(at), at->name_len);
		if (!len)
			return path;
		path[--len] = '/';
	}
}
