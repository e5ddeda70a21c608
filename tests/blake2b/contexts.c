// SPDX-License-Identifier: GPL-2.0-only
/* Logs the digests of each driver and library call, from each kind of context */

#include <blake3_compat.h>
#include <crypto/blake2b.h>	/* The kernel's names must not clash with ours. */
#include <crypto/blake2b_ext.h>
#include <crypto/hash.h>
#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/module.h>

static const char *const names[] = { "blake2b-160", "blake2b-256", "blake2b-384", "blake2b-512" };
static struct crypto_shash *tfms[ARRAY_SIZE(names)];
static u8 data[20001];
static DECLARE_COMPLETION(fired);

#define KEY	(data + 1)
#define KEY_LEN	33

static void show(const char *context, const u8 *digest, int len)
{
	pr_info("blake2b in %s: %*phN\n", context, len, digest);
}

static void hash_all(const char *context)
{
	static const u8 *const in[] = { data, NULL, data, data };
	static const size_t len[] = { sizeof(data), 0, 4096, 9000 };
	static u8 digests[4][BLAKE2B_EXT_MAX_SIZE];
	static u8 *const out[] = { digests[0], digests[1], digests[2], digests[3] };
	static struct blake2bp_ctx ctx;
	struct blake2b_ext_params params = BLAKE2B_EXT_PARAMS(BLAKE2B_EXT_MAX_SIZE);
	int i;

	for (i = 0; i < ARRAY_SIZE(tfms); i++) {
		WARN_ON(crypto_shash_tfm_digest(tfms[i], data, sizeof(data), out[0]));
		show(context, out[0], crypto_shash_digestsize(tfms[i]));
	}

	WARN_ON(blake2bp_init(&ctx, BLAKE2B_EXT_MAX_SIZE, NULL, 0));
	blake2bp_update(&ctx, data, sizeof(data));
	blake2bp_final(&ctx, out[0]);
	show(context, out[0], BLAKE2B_EXT_MAX_SIZE);

	params.key = KEY;
	params.key_len = KEY_LEN;
	WARN_ON(blake2b_ext_x4(&params, in, len, out));
	for (i = 0; i < 4; i++)
		show(context, out[i], BLAKE2B_EXT_MAX_SIZE);
}

static enum hrtimer_restart hash_in_timer(struct hrtimer *timer)
{
	hash_all(in_hardirq() ? "hardirq" : "softirq");
	complete(&fired);
	return HRTIMER_NORESTART;
}

static void run_timer(enum hrtimer_mode mode)
{
	static struct hrtimer timer;

	hrtimer_setup(&timer, hash_in_timer, CLOCK_MONOTONIC, mode);
	hrtimer_start(&timer, 0, mode);
	wait_for_completion(&fired);
	hrtimer_cancel(&timer);
}

static noinline void hash_nothing(void)
{
	static u8 digest[BLAKE2B_EXT_MAX_SIZE];

	WARN_ON(crypto_shash_tfm_digest(tfms[1], data, 0, digest));
}

/* With no message, the key is the last block that the compression function reads. */
static noinline void check_stack(void)
{
	const u64 *top = __builtin_frame_address(0), *p;
	unsigned long flags;
	int i;

	/* The kernel's own driver does leave the key there. */
	if (!strstr(crypto_shash_driver_name(tfms[1]), "avx2"))
		return;

	local_irq_save(flags);
	hash_nothing();
	for (p = top - 16; p > top - 256; p--) {
		for (i = 0; i + 8 <= KEY_LEN; i += 8)
			WARN_ON(READ_ONCE_NOCHECK(*p) == get_unaligned_le64(KEY + i));
	}
	local_irq_restore(flags);
}

/* SIMD is unusable inside another's FPU section, whose registers must survive. */
static void run_in_fpu_section(void)
{
	u64 mark = 0x0123456789abcdef, found;

	kernel_fpu_begin();
	asm volatile("movq %0, %%xmm0" : : "r" (mark));
	check_stack();
	hash_all("section");
	asm volatile("movq %%xmm0, %0" : "=r" (found));
	kernel_fpu_end();
	pr_info("blake2b xmm0: %s\n", found == mark ? "kept" : "lost");
}

/* Which keys a driver takes must not depend on whose it is. */
static void check_key_lengths(struct crypto_shash *tfm)
{
	bool takes_empty = !crypto_shash_setkey(tfm, KEY, 0);

	WARN_ON(takes_empty != BLAKE2B_TAKES_EMPTY_KEY);
	WARN_ON(!crypto_shash_setkey(tfm, KEY, BLAKE2B_EXT_MAX_SIZE + 1));
	WARN_ON(crypto_shash_setkey(tfm, KEY, KEY_LEN));
}

static int __init contexts_init(void)
{
	int i, err = 0;

	for (i = 0; i < sizeof(data); i++)
		data[i] = i % 251;
	for (i = 0; i < ARRAY_SIZE(tfms) && !err; i++) {
		tfms[i] = crypto_alloc_shash(names[i], 0, 0);
		err = PTR_ERR_OR_ZERO(tfms[i]);
		if (!err)
			check_key_lengths(tfms[i]);
	}
	if (!err) {
		pr_info("blake2b driver: %s\n", crypto_shash_driver_name(tfms[1]));
		check_stack();
		hash_all("task");
		run_in_fpu_section();
		run_timer(HRTIMER_MODE_REL_SOFT);
		run_timer(HRTIMER_MODE_REL_HARD);
	}
	while (i--)
		crypto_free_shash(tfms[i]);
	return err;
}

static void __exit contexts_exit(void)
{
}

module_init(contexts_init);
module_exit(contexts_exit);

MODULE_DESCRIPTION("Tests blake2b-avx2.ko in each context");
MODULE_LICENSE("GPL");
