// SPDX-License-Identifier: GPL-2.0-only
/* What a block device is, and what is on it */

#include <blkid/blkid.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "device/block.h"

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

	if (read_block_attribute(number, "loop/backing_file", name, size))
		return;
	node = blkid_devno_to_devname(number);
	if (node)
		snprintf(name, size, "%s", node);
	else
		snprintf(name, size, "%u:%u", major(number), minor(number));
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

struct error *find_file_system(const struct file *device, struct file_system *found)
{
	__cleanup(free_probe) blkid_probe probe = NULL;
	struct error *error = start_probe(&probe, device);
	const char *value;

	if (error)
		return error;
	/* RAID's marks are at the far end, where damage should not stop a mount. */
	blkid_probe_filter_superblocks_usage(probe, BLKID_FLTR_ONLYIN, BLKID_USAGE_FILESYSTEM);
	if (blkid_do_probe(probe) < 0)
		return fail_errno(EXIT_INVALID, "can't read %s", device->name);
	if (blkid_probe_lookup_value(probe, "TYPE", &value, NULL))
		return fail(EXIT_INVALID, "%s has no known file system%s", device->name,
			    blkid_probe_get_partitions(probe) ? ", but has partitions: name one" : "");
	snprintf(found->type, sizeof(found->type), "%s", value);
	found->block_size = blkid_probe_lookup_value(probe, "BLOCK_SIZE", &value, NULL) ? 0 :
			    atoi(value);
	return NULL;
}

struct error *find_partition(const struct file *device, unsigned int number, struct range *found)
{
	__cleanup(free_probe) blkid_probe probe = NULL;
	struct error *error = start_probe(&probe, device);
	blkid_partition partition;
	u64 sectors, start, size;
	blkid_partlist list;

	if (error)
		return error;
	list = blkid_probe_get_partitions(probe);
	if (!list || blkid_partlist_numof_partitions(list) <= 0)
		return fail(EXIT_INVALID, "%s has no partition table for sectors of %u bytes",
			    device->name, sector_size(device));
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
