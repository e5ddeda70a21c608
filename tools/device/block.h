/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a block device is, and what is on it */
#ifndef BLAKE3CTL_BLOCK_H
#define BLAKE3CTL_BLOCK_H

#include "io/file.h"

/* udev opens a device to probe it.  Wait this many times, this long, for it to finish. */
#define PROBE_PAUSES	200
#define PROBE_PAUSE_US	10000

/* Open a block device for reading, and make its node first if this /dev lacks that. */
struct error *open_node(struct file *device, const char *node, dev_t number);
/* The same, by the node that the kernel names.  The caller gives @device its name. */
struct error *open_by_number(struct file *device, dev_t number);
/* A regular file has the 512 bytes of its loop device. */
unsigned int sector_size(const struct file *file);
/* Fail if it is a block device that is mounted or mapped. */
struct error *require_unclaimed(const struct file *file);
/* The file behind a loop device, or else the device's node */
void name_device(dev_t number, char *name, size_t size);

/**
 * struct file_system - what is on a device
 * @type: as mount(2) calls it
 * @block_size: the largest sector that it can be on, or 0 if that is not known
 */
struct file_system {
	char type[32];
	unsigned int block_size;
};

/*
 * These read nothing but @device: no cache, and nothing that udev found.  Without a @type,
 * a device with the signatures of two file systems is refused.
 */
struct error *find_file_system(const struct file *device, const char *type,
			       struct file_system *found);
struct error *find_partition(const struct file *device, unsigned int number, struct range *found);

#endif /* BLAKE3CTL_BLOCK_H */
