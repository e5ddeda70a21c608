// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Telling blake3fs of each file and folder that a mount shows */

#include <linux/magic.h>
#include <sys/vfs.h>
#include <uapi/blake3fs.h>
#include <unistd.h>

#include "folder/folder.h"

#define SHOWN_MODE	(S_IFMT | 0755)

/**
 * struct node - a file, a folder or a link
 * @entry: what the kernel gets, but for the parent's number and the text
 * @parent: the place of its folder among the nodes
 * @depth: how many folders are above it
 * @number: its entry's number
 * @is_large: it is a file that needs a tree
 * @name: its name, in a path of the list
 * @listed: what the list or the record says of it, or NULL
 * @path: a link's target, or where a backing file is, or NULL if that is at its own path
 */
struct node {
	u32 parent, depth, number;
	bool is_large;
	const char *name;
	const struct listed *listed;
	char *path;
	struct blake3fs_entry entry;
};

/**
 * struct table - the nodes, as they are gathered
 * @folder: what is mounted
 * @context: the kernel's, for the new mount
 * @finder: looks up the files
 * @nodes: each folder comes before what is in it
 * @count: how many there are
 * @size: the bytes of all their files
 * @latest: the node of the latest file's folder
 * @backing: the real path of each backing folder that the kernel has
 * @backing_count: how many there are
 * @has_private: a node is only for root, because of its file system
 */
struct table {
	struct folder *folder;
	const struct file *context;
	struct finder *finder;
	struct node **nodes;
	size_t count;
	u64 size;
	u32 latest;
	char *backing[BLAKE3FS_MAX_BACKING];
	unsigned int backing_count;
	bool has_private;
};

static void free_table(struct table **table)
{
	for (size_t i = 0; i < (*table)->count; i++) {
		free((*table)->nodes[i]->path);
		free((*table)->nodes[i]);
	}
	while ((*table)->backing_count)
		free((*table)->backing[--(*table)->backing_count]);
	free((*table)->nodes);
	free_finder(&(*table)->finder);
	free(*table);
}

/* Add a node to the latest folder. */
static struct node *add_node(struct table *table, const char *name, struct rights rights)
{
	struct node *node = xzalloc(sizeof(*node));

	table->has_private |= rights.is_private;
	rights = with_privacy(rights);
	node->parent = table->latest;
	node->depth = table->count ? table->nodes[table->latest]->depth + 1 : 0;
	node->name = name;
	node->entry.name_len = strcspn(name, "/");
	node->entry.uid = rights.uid;
	node->entry.gid = rights.gid;
	node->entry.mode = rights.mode & SHOWN_MODE;
	node->entry.mtime = rights.mtime;
	node->entry.mtime_nsec = rights.mtime_nsec;
	*append(table->nodes, table->count) = node;
	return node;
}

/*
 * Get the number of the backing folder at the first @len bytes of @path, and send it if it is
 * new.  It is @place, or with NULL the file that was just found.  @path may lead elsewhere by now.
 */
static struct error *find_backing(struct table *table, const char *path, size_t len,
				  const struct file *place, uint16_t *number)
{
	__autoclose struct file folder = NO_FILE;
	char **known = table->backing;

	for (*number = 0; *number < table->backing_count; ++*number) {
		if (!strncmp(known[*number], path, len) && !known[*number][len])
			return NULL;
	}
	if (*number == BLAKE3FS_MAX_BACKING)
		return fail(EXIT_INVALID, "the files of %s lie on more than %d mounts",
			    table->folder->source.name, BLAKE3FS_MAX_BACKING);
	known[table->backing_count++] = xstrndup(path, len);
	if (place)
		folder = (struct file){ known[*number], openat(place->fd, ".", O_RDONLY | O_CLOEXEC) };
	else
		try(open_found(table->finder, &folder));
	if (folder.fd < 0)
		return fail_errno(EXIT_INVALID, "%s", folder.name);
	return mount_give_file(table->context, "folder", &folder);
}

/* Say where the file that was just found really is, unless that is at its own path. */
static struct error *place_file(struct table *table, struct node *node)
{
	__autofree char *real = NULL;
	const struct finder *finder = table->finder;
	const struct ancestors *above = finder->actual;
	size_t base = above->base;

	if (above == &finder->above && !finder->is_mounted &&
	    base == strlen(finder->source->real))
		return NULL;
	real = xasprintf("%s%s", above->path, finder->name);
	if (finder->is_mounted)
		base = strlen(real);
	node->path = xstrdup(real + base);
	node->entry.path_len = strlen(node->path);
	return find_backing(table, real, base, finder->is_mounted ? NULL : &above->base_folder,
			    &node->entry.backing);
}

/* Leave the latest file's folders that @path is not in, and add those that are new. */
static const char *enter_folders(struct table *table, const char *path)
{
	const struct listed *latest = table->nodes[table->count - 1]->listed;
	const char *before = latest ? latest->path : "";
	const struct ancestors *above = &table->finder->above;
	const char *name = path;
	u32 depth = 0;

	for (size_t i = 0; path[i] && path[i] == before[i]; i++) {
		if (path[i] == '/') {
			name = path + i + 1;
			depth++;
		}
	}
	while (table->nodes[table->latest]->depth > depth)
		table->latest = table->nodes[table->latest]->parent;
	for (; strchr(name, '/'); name = strchr(name, '/') + 1) {
		add_node(table, name, above->steps[++depth]);
		table->latest = table->count - 1;
	}
	return name;
}

/* A folder shows the rights that it had for its first entry, and they must guard the others too. */
static struct error *require_same_folders(const struct table *table, const char *path)
{
	for (const struct node *node = table->nodes[table->latest]; node->depth;
	     node = table->nodes[node->parent]) {
		struct rights now = with_privacy(table->finder->above.steps[node->depth]);

		if (node->entry.uid != now.uid || node->entry.gid != now.gid ||
		    node->entry.mode != (now.mode & SHOWN_MODE))
			return fail(EXIT_INVALID, "a folder above %s was replaced during the mount",
				    path);
	}
	return NULL;
}

/* Only its owner, its times and a folder's mode come from what has a recorded entry's path. */
static struct error *add_recorded(struct table *table, const struct listed *listed)
{
	struct finder *finder = table->finder;
	struct node *node;

	try(find_recorded(finder, listed->path, recorded_type(listed)));
	narrow_audience(&table->folder->audience, finder);
	node = add_node(table, enter_folders(table, listed->path), finder->rights);
	node->listed = listed;
	if (listed->kind == KIND_LINK) {
		node->entry.mode = S_IFLNK | 0777;
		node->path = xstrdup(listed->target);
		node->entry.path_len = strlen(node->path);
	}
	return require_same_folders(table, listed->path);
}

static struct error *add_file(struct table *table, const struct listed *listed)
{
	struct finder *finder = table->finder;
	struct rights opener, shown;
	struct node *node;

	try(find_file(finder, listed->path));
	shown = shown_rights(finder);
	/* A recorded bit is for those who may read the file, and for nobody else. */
	if (table->folder->is_exact)
		shown.mode &= ~0111;
	if (listed->is_executable)
		shown.mode |= (shown.mode & 0444) >> 2;
	node = add_node(table, enter_folders(table, listed->path), shown);
	narrow_audience(&table->folder->audience, finder);
	opener = opener_of(finder);
	node->entry.opener_uid = opener.uid;
	node->entry.opener_gid = opener.gid;
	node->listed = listed;
	node->is_large = finder->size > BLAKE3FS_SMALL_SIZE;
	table->size += finder->size;
	try(require_same_folders(table, listed->path));
	return place_file(table, node);
}

static struct error *require_tree(struct table *table, const struct listed *listed)
{
	__cleanup(close_tree) struct tree tree = new_tree(table->folder->observer, &file_words);
	struct blake3_cv last;

	try(folder_open_file(table->finder, listed, &tree));
	return store_require_tree(folder_store(table->folder), &tree, &last);
}

/* The kernel tries each place in turn, so a tree that is mended or moved later is found too. */
static struct error *send_tree_places(const struct table *table)
{
	const struct store *store = &table->folder->store;

	for (enum place place = IN_NAMED; place < PLACES; place++) {
		const char *path = place_path(store, place);
		__autoclose struct file trees = { path, -1 };
		struct statfs fs;

		if (path)
			trees.fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC |
					      (place == IN_NAMED_PRIVATE ? O_NOFOLLOW : 0));
		/* But a place on overlayfs keeps the mount from being a layer, so it must be needed. */
		if (trees.fd >= 0 && (store->has_trees[place] || fstatfs(trees.fd, &fs) ||
				      fs.f_type != OVERLAYFS_SUPER_MAGIC))
			try(mount_give_file(table->context, "trees", &trees));
	}
	return NULL;
}

/* The list has each folder's names in order, so this is the kernel's order too. */
static int by_depth(const void *a, const void *b)
{
	const struct node *left = *(struct node *const *)a, *right = *(struct node *const *)b;

	if (left->depth != right->depth)
		return left->depth < right->depth ? -1 : 1;
	return left->number < right->number ? -1 : 1;
}

/* Write a node's entry, and return its size.  @to has zeroes. */
static size_t put_entry(const struct table *table, const struct node *node, u8 *to)
{
	struct blake3fs_entry *entry = memcpy(to, &node->entry, sizeof(*entry));
	u8 *end = entry->text;

	entry->parent = table->nodes[node->parent]->number;
	if (S_ISREG(entry->mode))
		end = mempcpy(end, node->listed->digest, BLAKE3_DIGEST_SIZE);
	end = mempcpy(end, node->name, entry->name_len);
	if (node->path)
		end = mempcpy(end, node->path, entry->path_len);
	return (end + S_ISLNK(entry->mode) - to + 7) & ~7;
}

static struct error *send_nodes(const struct table *table)
{
	/* A batch is sent once the next entry has overflowed it. */
	__autofree u8 *batch = xzalloc(BLAKE3FS_MAX_BATCH + 3 * PATH_MAX);
	__autofree struct node **order = xzalloc(table->count * sizeof(*order));
	size_t used = 0;

	for (size_t i = 0; i < table->count; i++) {
		order[i] = table->nodes[i];
		order[i]->number = i;
	}
	qsort(order, table->count, sizeof(*order), by_depth);
	for (size_t i = 0; i < table->count; i++) {
		size_t size;

		order[i]->number = i;
		size = put_entry(table, order[i], batch + used);
		if (used + size > BLAKE3FS_MAX_BATCH) {
			try(mount_give_bytes(table->context, "entries", batch, used));
			memmove(batch, batch + used, size);
			memset(batch + size, 0, used);
			used = 0;
		}
		used += size;
	}
	return mount_give_bytes(table->context, "entries", batch, used);
}

static struct error *send_number(const struct file *context, const char *key, u64 number)
{
	__autofree char *text = xasprintf("%" PRIu64, number);

	return mount_give_text(context, key, text);
}

struct error *folder_send_entries(struct folder *folder, const struct file *context)
{
	__cleanup(free_table) struct table *table = xzalloc(sizeof(*table));
	const struct source *source = &folder->source;
	struct tally tally = {};
	bool any_large = false;
	uint16_t zero;

	table->folder = folder;
	table->context = context;
	table->finder = new_finder(source);
	/* The folder of a single file is no part of what the user asked to show. */
	add_node(table, "", source->single ? (struct rights){ .mode = S_IFDIR | 0755 } : source->rights);

	try(send_number(context, "interface", BLAKE3FS_INTERFACE));
	try(find_backing(table, source->real, strlen(source->real), &source->top, &zero));
	for (size_t i = 0; i < folder->count; i++) {
		if (folder->files[i].kind == KIND_FILE)
			folder_tally(folder, &tally, add_file(table, &folder->files[i]));
		else
			folder_tally(folder, &tally, add_recorded(table, &folder->files[i]));
	}
	try(folder_verdict(folder, &tally, false));
	if (table->has_private)
		folder->observer->notice(fail(0, "%s: only root can read what lies on a store that may shut out other users, such as FUSE without allow_other",
					      source->name));
	/* Only now is it known who may see the trees. */
	for (size_t i = 0; i < table->count; i++) {
		if (table->nodes[i]->is_large)
			try(require_tree(table, table->nodes[i]->listed));
		any_large |= table->nodes[i]->is_large;
	}
	/* A list that the user named is not in the folder, where a seal would look for it. */
	if (folder->named_list && (folder->store.has_trees[BESIDE_DATA] || folder->record.text))
		store_keep_list(folder_store(folder), &folder->list);
	if (any_large)
		try(send_tree_places(table));
	try(send_number(context, "size", table->size));
	return send_nodes(table);
}
