/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Read-only devices of the device mapper, with one target of any type */
#ifndef BLAKE3CTL_MAPPER_H
#define BLAKE3CTL_MAPPER_H

#include "io/file.h"

/**
 * struct mapped_device - a device to make
 * @name: under /dev/mapper
 * @uuid: by which udev and other tools know its kind
 * @type: the target's name
 * @table: the target's arguments
 * @size: in bytes
 * @read_ahead: the least that the device is to have, in KiB
 * @is_signed: the table names the key of mapper_add_signature()
 * @explain: the likely cause of an errno with which the kernel refused the table
 */
struct mapped_device {
	const char *name, *uuid, *type, *table;
	u64 size;
	unsigned int read_ahead;
	bool is_signed;
	const char *(*explain)(const struct mapped_device *device, int number);
};

/* Fail if the name is taken.  It costs less to find that out before making loop devices. */
struct error *mapper_require_unused(const char *name);
/* A failure leaves no device behind. */
struct error *mapper_create(const struct mapped_device *device);
/* @name without MAPPER_FOLDER before it */
const char *mapper_short_name(const char *name);

#define MAPPER_FOLDER		"/dev/mapper/"
#define MAPPER_NAME_SIZE	128
#define MAPPER_UUID_SIZE	129
#define MAPPER_NODE_SIZE	32
#define MAPPER_TEXT_SIZE	2048

/* The kernel's own node, which comes and goes with the device, udev or not.  Return @node. */
const char *mapper_node(char node[MAPPER_NODE_SIZE], dev_t number);

/**
 * struct mapped_identity - a device of any type
 * @number: its major and minor
 * @name: under /dev/mapper
 * @uuid: empty if it has none
 * @is_ready: it has a table, and is not suspended
 * @is_open: something has it open
 * @is_marked: it goes when its last user has gone
 */
struct mapped_identity {
	dev_t number;
	char name[MAPPER_NAME_SIZE], uuid[MAPPER_UUID_SIZE];
	bool is_ready, is_open, is_marked;
};

/* These return false if there is no such mapped device. */
bool mapper_identify(dev_t number, struct mapped_identity *found);
bool mapper_identify_name(const char *name, struct mapped_identity *found);
/* @given is a name, "dm-N", a path to the device, or a mount point that is on it. */
bool mapper_resolve(const char *given, struct mapped_identity *found);

/**
 * struct mapped_state - what the kernel says of a device
 * @name: under /dev/mapper
 * @absent: there is none, which is also an error
 * @in_use: something has it open
 * @size: in bytes
 * @status: the target's
 * @table: the target's arguments
 */
struct mapped_state {
	char name[MAPPER_NAME_SIZE];
	bool absent, in_use;
	u64 size;
	char status[MAPPER_TEXT_SIZE], table[MAPPER_TEXT_SIZE];
};

/* These take what mapper_resolve() does.  They refuse a device whose target is not of @type. */
struct error *mapper_describe(const char *name, const char *type, struct mapped_state *state);
struct error *mapper_remove(const char *name, const char *type, bool deferred);
struct error *mapper_cancel_removal(const char *name, const char *type);

/* Send a message to the target of a device.  Return false if it is refused. */
bool mapper_ask(const char *name, const char *message, char answer[MAPPER_TEXT_SIZE]);
/* The second number of a target's version, or -1 if it is not loaded or can't be asked */
int mapper_minor_version(const char *type);

/* From now on, pass each table and each line of libdevmapper's log to @listener. */
void mapper_trace(void (*listener)(void *arg, const char *line), void *arg);

#define MAPPER_SIGNATURE_KEY	"blake3ctl:signature"

/* Put a file's signature into that key, which ends with this thread.  @digest may be NULL. */
struct error *mapper_add_signature(const char *file, u8 digest[BLAKE3_DIGEST_SIZE]);

#endif /* BLAKE3CTL_MAPPER_H */
