/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The BLAKE3 library.  Unless a call says otherwise, it works in a task, a softirq
 * or a hardirq, does not allocate or sleep, and takes buffers of any alignment.
 * On arm64 the caller must not be between kernel_neon_begin() and kernel_neon_end(),
 * because those calls don't nest.
 *
 * <crypto/blake3_types.h> defines chunk, chaining value (CV) and back end.  A hash's mode
 * is plain, keyed or key derivation, together with its key.  A subtree is a range of the
 * input that is all the chunks below one node of BLAKE3's tree.  A lane is one of the up to
 * 16 chunks or nodes that SIMD code compresses side by side: calls that fill more lanes
 * are faster.
 *
 * In a process, libblake3-linux.a has the whole library, except the calls that take
 * a scatterlist or an shash.
 */
#ifndef _CRYPTO_BLAKE3_H
#define _CRYPTO_BLAKE3_H

#include <crypto/blake3_types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct scatterlist;
struct shash_desc;

/**
 * struct blake3_ctx - a hash in progress
 * @params: the hash's mode, key and back end
 * @state: the count of bytes so far, and the state of the last chunk
 * @stack: a CV for each level of the hash's tree
 *
 * At 1.9 KiB, it is too large for a kernel stack.  A copy of a context is an independent hash.
 */
struct blake3_ctx {
	struct blake3_params params;
	struct blake3_state state;
	struct blake3_cv stack[BLAKE3_MAX_LEVELS];
};

/**
 * blake3() - hash a buffer
 * @in: the input
 * @len: the length of @in, in bytes
 * @out: receives the digest; may overlap @in
 */
void blake3(const u8 *in, size_t len, u8 out[BLAKE3_DIGEST_SIZE]);

/**
 * blake3_keyed() - authenticate a buffer
 * @key: the key
 * @in: the input
 * @len: the length of @in, in bytes
 * @out: receives the digest; compare it with blake3_equal()
 */
void blake3_keyed(const u8 key[BLAKE3_KEY_SIZE], const u8 *in, size_t len,
		  u8 out[BLAKE3_DIGEST_SIZE]);

/**
 * blake3_derive_key() - derive a key
 * @context: a fixed string that no other use shares
 * @context_len: the length of @context, with no NUL
 * @material: the secret.  It must not be a password: this hash is fast, so guessing is cheap.
 * @len: the length of @material
 * @out: receives the key
 */
void blake3_derive_key(const void *context, size_t context_len, const u8 *material, size_t len,
		       u8 out[BLAKE3_KEY_SIZE]);

/**
 * blake3_equal() - compare two digests in constant time
 * @a: the first digest
 * @b: the second digest
 *
 * Return: whether they are the same
 */
bool blake3_equal(const u8 a[BLAKE3_DIGEST_SIZE], const u8 b[BLAKE3_DIGEST_SIZE]);

/**
 * blake3_init() - start what blake3() does, for input in pieces
 * @ctx: the context
 */
void blake3_init(struct blake3_ctx *ctx);

/**
 * blake3_init_keyed() - start what blake3_keyed() does
 * @ctx: the context
 * @key: the key
 */
void blake3_init_keyed(struct blake3_ctx *ctx, const u8 key[BLAKE3_KEY_SIZE]);

/**
 * blake3_init_derive_key() - start what blake3_derive_key() does
 * @ctx: the context
 * @context: the context string
 * @context_len: the length of @context, with no NUL
 */
void blake3_init_derive_key(struct blake3_ctx *ctx, const void *context, size_t context_len);

/**
 * blake3_update() - add input
 * @ctx: the context
 * @in: the input.  Multiples of 32 KiB are fastest.
 * @len: the length of @in, in bytes
 */
void blake3_update(struct blake3_ctx *ctx, const u8 *in, size_t len);

/**
 * blake3_update_sg() - add input from a scatterlist, without a copy
 * @ctx: the context
 * @sg: the scatterlist
 * @skip: how many bytes to pass over at the start of @sg
 * @len: how many bytes to add
 *
 * Return: 0, or -EINVAL, with nothing added, if the list is too short
 */
int blake3_update_sg(struct blake3_ctx *ctx, struct scatterlist *sg, unsigned int skip,
		     unsigned int len);

/**
 * blake3_update_parallel() - add input, on several CPUs if there is enough of it
 * @ctx: the context
 * @in: the input
 * @len: the length of @in.  Under about 2 MiB, the caller's CPU does all the work.
 * @max_cpus: the most CPUs to use, counting the caller's, or 0 for all
 *
 * Context: Process context.  It allocates with GFP_KERNEL, but can't fail.
 */
void blake3_update_parallel(struct blake3_ctx *ctx, const u8 *in, size_t len,
			    unsigned int max_cpus);

/**
 * blake3_peek() - get the digest so far, and leave the context for more input
 * @ctx: the context
 * @out: receives the digest
 */
void blake3_peek(const struct blake3_ctx *ctx, u8 out[BLAKE3_DIGEST_SIZE]);

/**
 * blake3_final() - get the digest, and wipe the context
 * @ctx: the context
 * @out: receives the digest
 */
void blake3_final(struct blake3_ctx *ctx, u8 out[BLAKE3_DIGEST_SIZE]);

/**
 * struct blake3_xof - 2^64 bytes of extended output, of which the digest is the start
 * @root: the root node, from which the output is computed.  It holds the key: wipe it after use.
 */
struct blake3_xof {
	struct blake3_node root;
};

/**
 * blake3_xof_init() - get the extended output of the input so far
 * @xof: receives the state from which blake3_xof_read() computes the output
 * @ctx: the context, which is left for more input
 */
void blake3_xof_init(struct blake3_xof *xof, const struct blake3_ctx *ctx);

/**
 * blake3_xof_read() - read from any place in extended output
 * @xof: the state from blake3_xof_init().  It is not changed, so calls may share it.
 * @offset: the offset of the first byte to read
 * @out: receives the bytes
 * @len: how many bytes to read
 *
 * Return: 0, or -EOVERFLOW, with nothing written, if the read would go past byte 2^64
 */
int blake3_xof_read(const struct blake3_xof *xof, u64 offset, u8 *out, size_t len);

/**
 * struct blake3_sho - a stateful hash object
 * @key: a key that depends on the label and on every message so far.  Wipe it after use.
 */
struct blake3_sho {
	u8 key[BLAKE3_KEY_SIZE];
};

/**
 * blake3_sho_init() - start a stateful hash object
 * @sho: the object.  Its key is derived from no material, with @label as the context.
 * @label: a fixed string that no other use shares
 * @len: the length of @label
 */
void blake3_sho_init(struct blake3_sho *sho, const void *label, size_t len);

/**
 * blake3_sho_step() - absorb a message, replace the key, and yield output
 * @sho: the object
 * @in: the message
 * @in_len: the length of @in
 * @out: receives the output; may overlap @in
 * @out_len: the length of @out, which may be 0 and does not affect later steps
 *
 * The message is hashed with the object's key.  The first 32 bytes of the extended output
 * are the new key, and the rest goes to @out.  The new key does not reveal the old one.
 */
void blake3_sho_step(struct blake3_sho *sho, const u8 *in, size_t in_len, u8 *out, size_t out_len);

/**
 * struct blake3_subtree - a range of an input, hashed
 * @offset: where the range starts in the input: a multiple of 1 KiB
 * @len: the range's length: not 0, and at most the largest power of two that divides
 *	@offset.  The length is a power of two, and 1 KiB or more, unless the range ends the
 *	input.
 * @cv: the range's chaining value
 */
struct blake3_subtree {
	u64 offset;
	u64 len;
	u8 cv[BLAKE3_DIGEST_SIZE];
};

/**
 * blake3_subtree() - hash a range of an input
 * @ctx: a context in the input's mode.  Any input in it is dropped.
 * @offset: where the range starts
 * @in: the range's bytes
 * @len: the range's length
 * @subtree: receives the result
 *
 * Return: 0, or -EINVAL if the range can't be a subtree
 */
int blake3_subtree(struct blake3_ctx *ctx, u64 offset, const u8 *in, size_t len,
		   struct blake3_subtree *subtree);

/**
 * blake3_subtree_begin() - start what blake3_subtree() does, for input in pieces
 * @ctx: a context in the input's mode.  From here on it takes updates and gives
 *	subtrees; it has a digest only if @offset is 0.
 * @offset: where the range starts
 *
 * Return: 0, or -EINVAL if no subtree starts there
 */
int blake3_subtree_begin(struct blake3_ctx *ctx, u64 offset);

/**
 * blake3_subtree_end() - get the subtree so far
 * @ctx: the context
 * @subtree: receives the result
 *
 * Return: 0, or -EINVAL if the range can't be a subtree
 */
int blake3_subtree_end(const struct blake3_ctx *ctx, struct blake3_subtree *subtree);

/**
 * blake3_subtree_merge() - join two subtrees that are not the whole input
 * @mode: a context in the input's mode
 * @left: the left subtree
 * @right: the right subtree, which is the sibling of @left
 * @parent: receives the joined subtree; may be @left or @right
 *
 * Return: 0, or -EINVAL if they are not siblings
 */
int blake3_subtree_merge(const struct blake3_ctx *mode, const struct blake3_subtree *left,
			 const struct blake3_subtree *right, struct blake3_subtree *parent);

/**
 * blake3_subtree_root() - join the two subtrees that are the whole input
 * @mode: a context in the input's mode
 * @left: the left subtree
 * @right: the right subtree, which is the sibling of @left
 * @out: receives the input's digest
 *
 * An input of 1 KiB or less has no subtrees: hash it whole.
 *
 * Return: 0, or -EINVAL if they are not siblings that start at 0
 */
int blake3_subtree_root(const struct blake3_ctx *mode, const struct blake3_subtree *left,
			const struct blake3_subtree *right, u8 out[BLAKE3_DIGEST_SIZE]);

/**
 * blake3_subtree_root_xof() - blake3_subtree_root(), for extended output
 * @mode: a context in the input's mode
 * @left: the left subtree
 * @right: the right subtree, which is the sibling of @left
 * @xof: receives the input's extended output
 *
 * Return: 0, or -EINVAL if they are not siblings that start at 0
 */
int blake3_subtree_root_xof(const struct blake3_ctx *mode, const struct blake3_subtree *left,
			    const struct blake3_subtree *right, struct blake3_xof *xof);

/**
 * blake3_subtree_many() - hash many ranges of one length, each at its own offset
 * @mode: a context in the input's mode, or NULL for the plain mode
 * @data: the bytes of each range
 * @offsets: where each range starts in its input
 * @len: the length of each range.  The ranges share the SIMD lanes if it is 1, 2, 4 or 8
 *	KiB, and ranges of 32 KiB in all fill the lanes.
 * @cvs: receive the ranges' chaining values; must not overlap any range
 * @count: the number of ranges
 *
 * Return: 0, or -EINVAL, with nothing written, if a range can't be a subtree
 */
int blake3_subtree_many(const struct blake3_ctx *mode, const u8 *const data[], const u64 offsets[],
			unsigned int len, struct blake3_cv cvs[], unsigned int count);

/**
 * struct blake3_range - a range of an input, which may lie in two places in memory
 * @offset: where the range starts in its input
 * @data: the range's bytes, or only the first @split bytes if there is a @rest
 * @rest: the range's remaining bytes, or NULL if @data has them all
 * @split: the number of bytes at @data, if there is a @rest: a multiple of 64 that is less
 *	than the range's length
 */
struct blake3_range {
	u64 offset;
	const u8 *data;
	const u8 *rest;
	unsigned int split;
};

/**
 * blake3_subtree_ranges() - blake3_subtree_many(), for a caller that knows what comes next
 * @mode: a context in the input's mode, or NULL for the plain mode
 * @ranges: @count ranges to hash, and then @ahead ranges that the next call will hash
 * @len: the length of each range.  A range may have a @rest only if this is 1, 2, 4, 8 or 16 KiB.
 * @cvs: receive the chaining values of the first @count ranges; must not overlap any range
 * @count: the number of ranges to hash
 * @ahead: the number of ranges to prefetch into the CPU's cache meanwhile, which makes the
 *	next call faster.  32 KiB in all is enough.  Their bytes are never read, and need not be
 *	mapped.
 *
 * Return: 0, or -EINVAL, with nothing written, if a range can't be a subtree or can't be split
 */
int blake3_subtree_ranges(const struct blake3_ctx *mode, const struct blake3_range ranges[],
			  unsigned int len, struct blake3_cv cvs[], unsigned int count,
			  unsigned int ahead);

#define BLAKE3_MERGE_LEVELS	20
#define BLAKE3_MERGE_MAX	0x100000U	/* 2^BLAKE3_MERGE_LEVELS */

/**
 * blake3_merge() - join a run of subtrees that is itself a subtree, but not the whole input
 * @mode: a context in the input's mode, or NULL for the plain mode
 * @cvs: the subtrees' chaining values, in order.  The subtrees must have one length, except
 *	that the last may be shorter.  This call can't check their lengths.
 * @count: the number of subtrees, from 1 to %BLAKE3_MERGE_MAX.  With 1, @out receives @cvs[0].
 * @out: receives the chaining value of the joined subtree; may be one of @cvs
 *
 * Return: 0, or -EINVAL if @count is out of range
 */
int blake3_merge(const struct blake3_ctx *mode, const struct blake3_cv cvs[], unsigned int count,
		 struct blake3_cv *out);

/**
 * blake3_merge_root() - join a run of subtrees that is the whole input
 * @mode: a context in the input's mode, or NULL for the plain mode
 * @cvs: the subtrees' chaining values, as for blake3_merge()
 * @count: the number of subtrees, from 2 to %BLAKE3_MERGE_MAX
 * @out: receives the input's digest
 *
 * Return: 0, or -EINVAL if @count is out of range
 */
int blake3_merge_root(const struct blake3_ctx *mode, const struct blake3_cv cvs[],
		      unsigned int count, u8 out[BLAKE3_DIGEST_SIZE]);

#define BLAKE3_PREFIX_MAX	BLAKE3_CHUNK_SIZE

/**
 * struct blake3_prefix - a start that many inputs share, such as a verity salt
 * @params: the mode.  It holds the key, if there is one: wipe it after use.
 * @state: the hash of the prefix
 */
struct blake3_prefix {
	struct blake3_params params;
	struct blake3_state state;
};

/**
 * blake3_prefix_init() - prepare a prefix for blake3_finup_many()
 * @prefix: receives the prepared prefix
 * @mode: a context in the mode to use, or NULL for the plain mode.  Its input is ignored.
 * @in: the prefix's bytes
 * @len: the length of @in, which may be 0
 *
 * Return: 0, or -E2BIG if @len is more than %BLAKE3_PREFIX_MAX
 */
int blake3_prefix_init(struct blake3_prefix *prefix, const struct blake3_ctx *mode, const u8 *in,
		       size_t len);

/**
 * blake3_finup_many() - get the digests of many blocks of one length, each after a prefix
 * @prefix: the prefix.  Calls may share it, even at the same time.
 * @data: the blocks
 * @len: the length of each block.  Blocks of up to 8 KiB share the SIMD lanes, and blocks of
 *	32 KiB in all fill the lanes.
 * @outs: receive the blocks' digests; must not overlap any block
 * @count: the number of blocks
 */
void blake3_finup_many(const struct blake3_prefix *prefix, const u8 *const data[],
		       unsigned int len, u8 *const outs[], unsigned int count);

/**
 * blake3_finup_ahead() - blake3_finup_many(), for a caller that knows what comes next
 * @prefix: the prefix
 * @data: @count blocks to hash, and then @ahead blocks that the next call will hash
 * @len: the length of each block
 * @outs: receive the digests of the first @count blocks
 * @count: the number of blocks to hash
 * @ahead: the number of blocks to prefetch meanwhile, as for blake3_subtree_ranges()
 */
void blake3_finup_ahead(const struct blake3_prefix *prefix, const u8 *const data[],
			unsigned int len, u8 *const outs[], unsigned int count, unsigned int ahead);

/**
 * blake3_backend_name() - list the back ends that this machine uses
 * @index: 0 for the fastest, which is the default, then 1 for the next, and so on
 *
 * Return: a name such as "avx2" or "generic", or NULL past the last
 */
const char *blake3_backend_name(unsigned int index);

/**
 * blake3_use_backend() - have a context use another back end than the fastest
 * @ctx: the context, at any point after its init
 * @name: a name that blake3_backend_name() gives
 *
 * Return: 0, or -ENOENT if there is no such back end here
 */
int blake3_use_backend(struct blake3_ctx *ctx, const char *name);

/**
 * crypto_blake3_finup_many() - blake3_finup_many(), for a caller that has a tfm
 * @desc: a hash on a "blake3" or "blake3-kdf" tfm, which has been updated with the prefix,
 *	such as a verity salt.  @desc is not changed, so calls may share it, even at the same
 *	time.
 * @data: the blocks
 * @len: the length of each block
 * @outs: receive the blocks' 32-byte digests; must not overlap any block
 * @count: the number of blocks
 *
 * This gives the same digests as a crypto_shash_finup() of each block on a copy
 * of @desc.  It is faster, as the blocks share the SIMD lanes, if the prefix is
 * at most 1 KiB and the blocks are at most 8 KiB.  Blocks of 32 KiB in all fill the lanes.
 *
 * Context: Task, softirq or hardirq.  It does not allocate or sleep.
 * Return: 0, -EOPNOTSUPP if the tfm is not BLAKE3's, -E2BIG if the prefix is
 * longer than 128 KiB, or the error that crypto_shash_final() would give
 */
int crypto_blake3_finup_many(const struct shash_desc *desc, const u8 *const data[],
			     unsigned int len, u8 *const outs[], unsigned int count);

#ifdef __cplusplus
}
#endif

#endif /* _CRYPTO_BLAKE3_H */
