// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* BLAKE3 in the kernel, through AF_ALG */

#include <kcapi.h>

#include "kernel/kernel.h"
#include "sum/hasher.h"

/* Before 1.3, the pipe keeps its first size. */
#ifdef OLD_LIBKCAPI
#define kcapi_set_maxsplicesize(handle, size)	((void)(handle), (void)(size))
#define kcapi_get_maxsplicesize(handle)		((void)(handle), 16 * 4096)
#endif

struct kernel_hasher {
	struct hasher base;
	const struct blake3_choice *choice;
	struct kcapi_handle *handle;
	u8 digest[BLAKE3_DIGEST_SIZE];
};

static struct error *connect_kernel(struct kernel_hasher *h)
{
	const struct blake3_choice *choice = h->choice;
	char name[64];
	int result = 0;

	snprintf(name, sizeof(name), "blake3%s%s%s", choice->context ? "-kdf" : "",
		 choice->driver ? "-" : "", choice->driver ? backend_name(choice->driver) : "");
	kcapi_set_verbosity(KCAPI_LOG_NONE);
	if (kcapi_md_init(&h->handle, name, 0)) {
		h->handle = NULL;
		return with_advice(fail(EXIT_INVALID, "the kernel can't hash with %s: %s", name,
					af_alg_problem(name) ?: "libkcapi failed"),
				   "To hash in this process instead, pass --userspace.");
	}
	/* A user may be over their quota for pipes; a small one is only slower. */
	kcapi_set_maxsplicesize(h->handle, 512 * 1024);
	if (choice->key)
		result = kcapi_md_setkey(h->handle, choice->key, BLAKE3_KEY_SIZE);
	if (choice->context)
		result = kcapi_md_setkey(h->handle, (const u8 *)choice->context,
					 strlen(choice->context));
	if (result < 0)
		return fail(EXIT_INVALID,
			    "the kernel refused the key or context (%s); try --userspace",
			    strerror(-result));
	return NULL;
}

static void release(struct hasher *hasher)
{
	struct kernel_hasher *h = (struct kernel_hasher *)hasher;

	if (h->handle)
		kcapi_md_destroy(h->handle);
	h->handle = NULL;
}

/* libkcapi splices only what fits its pipe, and sends anything longer. */
static struct error *update(void *hasher, const u8 *bytes, size_t len)
{
	struct kernel_hasher *h = hasher;
	size_t most = max(kcapi_get_maxsplicesize(h->handle), 4096);
	ssize_t result = 0;

	for (size_t done = 0; done < len && result >= 0; done += most)
		result = kcapi_md_update(h->handle, bytes + done, min(most, len - done));
	return result < 0 ? error_of(-result) : NULL;
}

static struct error *hash_in_kernel(struct kernel_hasher *h, int fd)
{
	ssize_t got;

	if (!h->handle)
		try(connect_kernel(h));
	try(feed_file(&h->base, fd, update));
	got = kcapi_md_final(h->handle, h->digest, sizeof(h->digest));
	return got == sizeof(h->digest) ? NULL : error_of(got < 0 ? -got : EIO);
}

static struct error *hash(struct hasher *hasher, int fd)
{
	struct error *error = hash_in_kernel((struct kernel_hasher *)hasher, fd);

	/* The next file must not follow what this one left in the socket or in libkcapi's pipe. */
	if (error)
		release(hasher);
	return error;
}

static void output(struct hasher *hasher, u64 offset, u8 *out, size_t len)
{
	memcpy(out, ((struct kernel_hasher *)hasher)->digest + offset, len);
}

static struct error *copy(const struct hasher *hasher, struct hasher **to)
{
	return new_kernel_hasher(to, ((const struct kernel_hasher *)hasher)->choice);
}

struct error *new_kernel_hasher(struct hasher **hasher, const struct blake3_choice *choice)
{
	struct kernel_hasher *h = xzalloc(sizeof(*h));
	struct error *error;

	h->base = (struct hasher){ .size = sizeof(h->digest), .hash = hash, .output = output,
				   .copy = copy, .release = release };
	h->choice = choice;
	error = connect_kernel(h);
	if (error)
		free_hasher(&h->base);
	else
		*hasher = &h->base;
	return error;
}
