// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a block device is, and what is on it */

#include <blkid/blkid.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include "device/block.h"

#define MAX_SECTOR_SIZE	4096

struct error *open_node(struct file *device, const char *node, dev_t number)
{
	char text[DEVICE_TEXT_SIZE];
	struct stat st;

	*device = NO_FILE;
	/* A container's /dev may be a copy, which lacks the devices that came later. */
	if (lstat(node, &st) && mknod(node, S_IFBLK | 0600, number) && errno != EEXIST)
		return fail_errno(EXIT_DEVICE, "can't make %s", node);
	if (!stat(node, &st) && (!S_ISBLK(st.st_mode) || st.st_rdev != number))
		return fail(EXIT_DEVICE, "%s is not the device %s", node,
			    format_device(text, number));
	return open_file(device, node, O_RDONLY, EXIT_DEVICE);
}

struct error *open_by_number(struct file *device, dev_t number)
{
	__autofree char *real = NULL, *node = NULL;
	char path[64], text[DEVICE_TEXT_SIZE];

	snprintf(path, sizeof(path), "/sys/dev/block/%s", format_device(text, number));
	real = realpath(path, NULL);
	if (!real)
		return fail_errno(EXIT_DEVICE, "%s", path);
	node = xasprintf("/dev/%s", last_part(real));
	return open_node(device, node, number);
}

unsigned int sector_size(const struct file *file)
{
	int size;

	return ioctl(file->fd, BLKSSZGET, &size) ? 512 : size;
}

struct error *require_unclaimed(const struct file *file)
{
	__autoclose struct file claim = NO_FILE;
	struct stat st;

	if (fstat(file->fd, &st) || !S_ISBLK(st.st_mode))
		return NULL;
	claim.fd = open(file->name, O_RDONLY | O_EXCL | O_CLOEXEC);
	if (claim.fd >= 0)
		return NULL;
	if (errno != EBUSY)
		return fail_errno(EXIT_DEVICE, "%s", file->name);
	return fail(EXIT_BUSY, "%s is in use: it is mounted, or mapped (which --shared allows)",
		    file->name);
}

void name_device(dev_t number, char *name, size_t size)
{
	__autofree char *node = NULL;
	char text[DEVICE_TEXT_SIZE];

	if (read_block_attribute(number, "loop/backing_file", name, size))
		return;
	node = blkid_devno_to_devname(number);
	snprintf(name, size, "%s", node ?: format_device(text, number));
}

static void free_probe(blkid_probe *probe)
{
	blkid_free_probe(*probe);
}

static struct error *start_probe(blkid_probe *probe, const struct file *device)
{
	*probe = blkid_new_probe();
	if (!*probe || blkid_probe_set_device(*probe, device->fd, 0, 0))
		return fail_errno(EXIT_INVALID, "can't examine %s", device->name);
	return NULL;
}

static blkid_partlist partitions_found(blkid_probe probe)
{
	blkid_partlist list = blkid_probe_get_partitions(probe);

	return list && blkid_partlist_numof_partitions(list) > 0 ? list : NULL;
}

/* Get the partitions, or NULL.  They last as long as @probe. */
static blkid_partlist read_partitions(blkid_probe *probe, const struct file *device)
{
	blkid_partlist list = partitions_found(*probe);

	/* An image does not say what sectors its disk had, but a GPT is in the second of them. */
	for (unsigned int size = 512; !list && size <= MAX_SECTOR_SIZE; size *= 2) {
		blkid_free_probe(*probe);
		if (!succeeds(start_probe(probe, device)))
			return NULL;
		blkid_probe_set_sectorsize(*probe, size);
		list = partitions_found(*probe);
	}
	return list;
}

/* RAID and ZFS have marks at the far end, where damage should not stop a mount. */
static void look_for_file_systems(blkid_probe probe)
{
	char *others[128] = { "zfs_member" };
	size_t count = 1;
	const char *name;
	int usage;

	for (size_t i = 0; !blkid_superblocks_get_name(i, &name, &usage); i++) {
		if (usage != BLKID_USAGE_FILESYSTEM && count < ARRAY_SIZE(others) - 1)
			others[count++] = (char *)name;
	}
	blkid_probe_filter_superblocks_type(probe, BLKID_FLTR_NOTIN, others);
}

static unsigned int block_size_found(blkid_probe probe)
{
	const char *value;

	return blkid_probe_lookup_value(probe, "BLOCK_SIZE", &value, NULL) ? 0 : atoi(value);
}

/* A type such as tmpfs would mount, and show nothing of the device. */
static bool ignores_device(const char *type)
{
	__autofclose FILE *known = fopen("/proc/filesystems", "re");
	char line[80], name[64];

	while (known && fgets(line, sizeof(line), known)) {
		if (sscanf(line, "nodev %63s", name) == 1 && !strcmp(name, type))
			return true;
	}
	return false;
}

/* The kernel is the judge of a type that the user named, as libblkid may not know it. */
static struct error *take_type(blkid_probe probe, const char *type, struct file_system *found)
{
	if (!*type || strlen(type) >= sizeof(found->type) || strchr(type, ',') || ignores_device(type))
		return fail(EXIT_INVALID, "'%s' is not one type of file system on a disk", type);
	snprintf(found->type, sizeof(found->type), "%s", type);
	blkid_probe_filter_superblocks_type(probe, BLKID_FLTR_ONLYIN, (char *[]){ found->type, NULL });
	if (!blkid_do_probe(probe))
		found->block_size = block_size_found(probe);
	return NULL;
}

/* A DVD shows its files both ways, on purpose. */
static bool is_bridge(const char *first, const char *second)
{
	return !strcmp(first, "udf") && !strcmp(second, "iso9660");
}

struct error *find_file_system(const struct file *device, const char *type,
			       struct file_system *found)
{
	__cleanup(free_probe) blkid_probe probe = NULL;
	const char *value;
	int result;

	*found = (struct file_system){};
	try(start_probe(&probe, device));
	if (type)
		return take_type(probe, type, found);
	look_for_file_systems(probe);
	/* Not blkid_do_safeprobe(), which names neither, and on a small device takes the first. */
	while (!(result = blkid_do_probe(probe))) {
		if (blkid_probe_lookup_value(probe, "TYPE", &value, NULL) ||
		    is_bridge(found->type, value))
			continue;
		if (*found->type)
			return with_advice(fail(EXIT_INVALID, "%s has the signatures of both %s and %s",
						device->name, found->type, value),
					   "Choose one with --type=TYPE, or mount -t blake3.TYPE.");
		snprintf(found->type, sizeof(found->type), "%s", value);
		found->block_size = block_size_found(probe);
	}
	/* Even after one signature: whoever can damage a block could hide the true one. */
	if (result < 0)
		return fail_errno(EXIT_INVALID, "can't read %s", device->name);
	if (!*found->type)
		return fail(EXIT_INVALID, "%s has no known file system%s", device->name,
			    read_partitions(&probe, device) ? ", but has partitions: name one" : "");
	return NULL;
}

struct error *find_partition(const struct file *device, unsigned int number, struct range *found)
{
	__cleanup(free_probe) blkid_probe probe = NULL;
	blkid_partition partition;
	u64 sectors, start, size;
	blkid_partlist list;

	try(start_probe(&probe, device));
	list = read_partitions(&probe, device);
	if (!list)
		return fail(EXIT_INVALID, "%s has no partition table", device->name);
	partition = blkid_partlist_get_partition_by_partno(list, number);
	if (!partition)
		return fail(EXIT_INVALID, "%s has no partition %u", device->name, number);

	sectors = blkid_probe_get_sectors(probe);
	start = blkid_partition_get_start(partition);
	size = blkid_partition_get_size(partition);
	if (!size || start > sectors || size > sectors - start)
		return fail(EXIT_INVALID, "partition %u does not fit in %s", number, device->name);
	*found = (struct range){ device, 512 * start, 512 * (start + size) };
	return NULL;
}
