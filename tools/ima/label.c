// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The value of security.ima for a signed file */

#include <crypto/blake3.h>
#include <sys/xattr.h>

#include "io/output.h"
#include "fsverity/fsverity.h"
#include "ima/ima.h"
#include "sum/hasher.h"

#define IMA_HASH_BLAKE3		31

enum { TYPE_SIGNATURE = 3, TYPE_VERITY_SIGNATURE = 6 };

/* The kernel's struct signature_v2_hdr.  The size is big-endian. */
struct label {
	u8 type, version, algorithm;
	u8 key_id[4];
	u8 size[2];
	u8 signature[ECDSA_MAX_SIZE];
};

static struct error *content_digest(const struct file *file, u8 digest[BLAKE3_DIGEST_SIZE])
{
	static const struct blake3_choice plain = { .length = BLAKE3_DIGEST_SIZE };
	struct error *error = NULL, *cause;
	struct hasher *hasher;

	try(new_blake3_hasher(&hasher, &plain));
	cause = hasher->hash(hasher, file->fd);
	if (cause)
		error = fail(cause->status, "%s: %s", file->name, cause->message);
	else
		hasher->output(hasher, 0, digest, BLAKE3_DIGEST_SIZE);
	free_error(cause);
	free_hasher(hasher);
	return error;
}

/* The digest that the file has, or else would have if it were enabled with no options */
static struct error *verity_digest(const struct file *file, u8 digest[BLAKE3_DIGEST_SIZE])
{
	struct fsverity_header header = {
		.version = 1, .algorithm = FSVERITY_BLAKE3, .log_block_size = 12
	};
	struct fsverity_measurement held;

	if (!fsverity_is_enabled(file))
		return fsverity_digest(&header, file->name, NULL, NULL, digest);
	try(fsverity_measure(file->name, &held));
	if (held.algorithm != FSVERITY_BLAKE3)
		return fail(EXIT_INVALID, "%s has fs-verity with another hash; use evmctl", file->name);
	memcpy(digest, held.digest, BLAKE3_DIGEST_SIZE);
	return NULL;
}

/* Version 3 signs the hash of a struct ima_file_id, so that one kind can't pass for another. */
static struct error *file_id_digest(const struct file *file, u8 digest[BLAKE3_DIGEST_SIZE])
{
	u8 id[2 + BLAKE3_DIGEST_SIZE] = { TYPE_VERITY_SIGNATURE, IMA_HASH_BLAKE3 };

	try(verity_digest(file, id + 2));
	blake3(id, sizeof(id), digest);
	return NULL;
}

static struct error *write_beside(const struct signer *signer, const struct file *file,
				  const void *label, size_t size)
{
	__autofree char *name = xasprintf("%s.sig", file->name);
	const struct file *inputs[] = { file, &signer->key_file, &signer->certificate_file, NULL };

	__autodiscard struct output out = NO_OUTPUT;

	try(create_ordered_output(&out, name, 0666, inputs));
	try(write_fully(&out.file, label, size));
	return commit_output(&out);
}

struct error *ima_sign(const struct signer *signer, const char *name, bool fsverity, bool beside)
{
	struct label label = {
		.type = fsverity ? TYPE_VERITY_SIGNATURE : TYPE_SIGNATURE,
		.version = fsverity ? 3 : 2,
		.algorithm = IMA_HASH_BLAKE3,
	};
	__autoclose struct file file = NO_FILE;
	u8 digest[BLAKE3_DIGEST_SIZE];
	struct error *error;
	struct stat st;
	size_t size;

	try(open_file(&file, name, O_RDONLY | O_NONBLOCK, EXIT_INVALID));
	if (fstat(file.fd, &st) || !S_ISREG(st.st_mode))
		return fail(EXIT_INVALID, "%s is not a regular file", name);
	try(fsverity ? file_id_digest(&file, digest) : content_digest(&file, digest));
	try(sign_digest(signer, digest, label.signature, &size));

	memcpy(label.key_id, signer->id, sizeof(label.key_id));
	label.size[1] = size;
	size += offsetof(struct label, signature);
	if (beside)
		return write_beside(signer, &file, &label, size);
	if (!fsetxattr(file.fd, "security.ima", &label, size, 0))
		return NULL;
	error = fail_errno(EXIT_INVALID, "can't set security.ima on %s", name);
	return error->number != EPERM ? error :
	       with_advice(error, "That takes root. With --sigfile, the signature goes in a file.");
}
