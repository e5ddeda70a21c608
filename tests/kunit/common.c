// SPDX-License-Identifier: GPL-2.0-only
/* What the KUnit suites share */

#include <linux/module.h>
#include <linux/vmalloc.h>

#include "common.h"

u8 *test_message;

bool test_lightly;
module_param_named(light, test_lightly, bool, 0444);
MODULE_PARM_DESC(light, "Sample the longest sweeps, for an emulated CPU");

int test_suite_init(struct kunit_suite *suite)
{
	unsigned int i;

	test_message = vmalloc(MESSAGE_SIZE);
	if (!test_message)
		return -ENOMEM;
	for (i = 0; i < MESSAGE_SIZE; i++)
		test_message[i] = i % 251;
	return 0;
}

void test_suite_exit(struct kunit_suite *suite)
{
	vfree(test_message);
}

/* FNV-1a, which is safe in any context and sees a change to any one byte */
u64 checksum(const void *bytes, size_t len)
{
	u64 sum = 0xcbf29ce484222325;

	while (len--)
		sum = (sum ^ *(const u8 *)bytes++) * 0x100000001b3;
	return sum;
}

bool is_digest(const u8 *digest, enum mode mode, unsigned int len)
{
	const struct digest_vector *v;

	for_each_entry(v, digest_vectors) {
		if (v->len == len)
			return checksum(digest, BLAKE3_DIGEST_SIZE) == v->sums[mode];
	}
	WARN(1, "no vector of length %u\n", len);
	return false;
}

/* Filled with rubbish */
void *alloc_bytes(struct kunit *test, size_t size)
{
	void *bytes = kunit_kmalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, bytes);
	return memset(bytes, 0xa5, size);
}

/* Asks the CPU, not the module: a driver that is missing must fail, not skip. */
static bool cpu_runs(const char *backend)
{
#ifdef CONFIG_X86_64
	if (!strcmp(backend, "sse41"))
		return boot_cpu_has(X86_FEATURE_XMM4_1);
	if (!strcmp(backend, "avx2"))
		return boot_cpu_has(X86_FEATURE_AVX2);
	if (!strcmp(backend, "avx512"))
		return boot_cpu_has(X86_FEATURE_AVX512VL);
#endif
	return true;
}

const char *backend_of(struct kunit *test)
{
	const char *backend = *(const char *const *)test->param_value;

	if (!cpu_runs(backend))
		kunit_skip(test, "this CPU lacks %s", backend);
	return backend;
}

MODULE_DESCRIPTION("KUnit tests for BLAKE3");
MODULE_LICENSE("GPL");
