/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Mapped devices that go with their last user
 *
 * Such a device is marked for deferred removal.  Unless it is open, it may go at any
 * moment, and another may take its number.  To "hold" it is to have it open, and to
 * have checked after the open that it is the one that was meant.
 */
#ifndef BLAKE3CTL_HELD_H
#define BLAKE3CTL_HELD_H

#include "device/mapper.h"

/* Get the devices whose names start with @prefix.  The caller frees @list. */
struct error *mapper_list(const char *prefix, struct mapped_identity **list, size_t *count);
/* The error's number is ENXIO if the device has gone. */
struct error *mapper_hold(const struct mapped_identity *device, struct file *holder);
/* Make a device, hold it and mark it.  A failure leaves no device behind. */
struct error *mapper_create_held(const struct mapped_device *device, struct mapped_identity *made,
				 struct file *holder);
/* Remove a device of any type now, or mark it if it is open. */
void mapper_discard(const struct mapped_identity *device);
/*
 * Close @holder.  If it was the last user of a marked device, remove that before
 * returning, which the kernel would do only later, and return true.
 */
bool mapper_release(const struct mapped_identity *device, struct file *holder);

#endif /* BLAKE3CTL_HELD_H */
