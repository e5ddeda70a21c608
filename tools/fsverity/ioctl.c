// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Having the kernel enable and measure fs-verity */

#include <linux/fs.h>
#include <linux/fsverity.h>
#include <sys/ioctl.h>

#include "fsverity/fsverity.h"

#define MAX_SIGNATURE_SIZE	16128

/* The kernel's errors, which say little by themselves */
static const char *explain(int number)
{
	switch (number) {
	case ENOTTY:
		return "this file system has no fs-verity";
	case EOPNOTSUPP:
		return "it needs CONFIG_FS_VERITY, and on ext4, tune2fs -O verity";
	case EINVAL:
		return "the kernel lacks BLAKE3 (see blake3ctl status), or refuses the block size";
	case EEXIST:
		return "fs-verity is already on";
	case ENODATA:
		return "fs-verity is not on";
	case ETXTBSY:
		return "it is open for writing";
	case ENOKEY:
		return "the signer's certificate is not in the .fs-verity keyring";
	case EKEYREJECTED:
		return "the signature is not for this file and these options";
	}
	return strerror(number);
}

struct error *fsverity_enable(const struct fsverity_header *header, const char *name,
			      const char *signature_name)
{
	struct fsverity_enable_arg arg = {
		.version = 1,
		.hash_algorithm = header->algorithm,
		.block_size = 1 << header->log_block_size,
		.salt_size = header->salt_size,
		.salt_ptr = (uintptr_t)header->salt,
	};
	__autoclose struct file file = NO_FILE;
	char signature[MAX_SIGNATURE_SIZE + 1];
	size_t size = 0;

	try(open_file(&file, name, O_RDONLY | O_NONBLOCK, EXIT_INVALID));
	if (signature_name) {
		try(read_small_file(signature_name, signature, MAX_SIGNATURE_SIZE, &size));
		if (!size)
			return fail(EXIT_INVALID, "%s is empty", signature_name);
		arg.sig_ptr = (uintptr_t)signature;
		arg.sig_size = size;
	}
	if (ioctl(file.fd, FS_IOC_ENABLE_VERITY, &arg))
		return fail(EXIT_INVALID, "can't enable %s: %s", name, explain(errno));
	return NULL;
}

struct error *fsverity_measure(const char *name, struct fsverity_measurement *result)
{
	__autofree struct fsverity_digest *answer = NULL;
	__autoclose struct file file = NO_FILE;

	answer = xzalloc(sizeof(*answer) + sizeof(result->digest));
	try(open_file(&file, name, O_RDONLY | O_NONBLOCK, EXIT_INVALID));
	answer->digest_size = sizeof(result->digest);
	if (ioctl(file.fd, FS_IOC_MEASURE_VERITY, answer))
		return fail(EXIT_INVALID, "can't measure %s: %s", name, explain(errno));
	result->algorithm = answer->digest_algorithm;
	result->size = answer->digest_size;
	memcpy(result->digest, answer->digest, result->size);
	return NULL;
}

bool fsverity_is_enabled(const struct file *file)
{
	int flags;

	return !ioctl(file->fd, FS_IOC_GETFLAGS, &flags) && flags & FS_VERITY_FL;
}
