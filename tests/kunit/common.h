/* SPDX-License-Identifier: GPL-2.0-only */
/* What the KUnit suites share.  Whatever these allocate is freed when the test ends. */
#ifndef _BLAKE3_KUNIT_COMMON_H
#define _BLAKE3_KUNIT_COMMON_H

#include <blake3_backend.h>
#include <kunit/test.h>
#include <linux/prandom.h>
#include <linux/sizes.h>

#include "vectors.h"

enum mode { PLAIN, KEYED, KDF, MODES };

static const char *const backend_names[] = {
	"generic",
#ifdef CONFIG_X86_64
	"sse41", "avx2", "avx512",
#elif defined(BLAKE3_NEON)
	"neon",
#endif
};

static inline void describe_backend(const char *const *name, char *description)
{
	strscpy(description, *name, KUNIT_PARAM_DESC_SIZE);
}

__maybe_unused KUNIT_ARRAY_PARAM(backend, backend_names, describe_backend);

/* A case that runs once on each back end: see backend_of(). */
#define BACKEND_CASE(name)	KUNIT_CASE_PARAM(name, backend_gen_params)

#define MESSAGE_SIZE	(SZ_8M + 1)

/* The message that the vectors are for */
extern u8 *test_message;
extern bool test_lightly;

int test_suite_init(struct kunit_suite *suite);
void test_suite_exit(struct kunit_suite *suite);

/* Define the suite blake3_@area, of the cases in @area_cases[]. */
#define TEST_SUITE(area)				\
	static struct kunit_suite area##_suite = {	\
		.name = "blake3_" #area,		\
		.suite_init = test_suite_init,		\
		.suite_exit = test_suite_exit,		\
		.test_cases = area##_cases,		\
	};						\
	kunit_test_suite(area##_suite)

#define for_each_entry(p, array)	for (p = array; p < (array) + ARRAY_SIZE(array); p++)

/* What vectors.h holds of each value */
u64 checksum(const void *bytes, size_t len);

/* Is it the digest of the first @len bytes of the message?  vectors.h must have that. */
bool is_digest(const u8 *digest, enum mode mode, unsigned int len);

#define EXPECT_DIGEST(test, digest, mode, len) do {					\
	unsigned int _mode = (mode), _len = (len);					\
											\
	KUNIT_EXPECT_TRUE_MSG(test, is_digest(digest, _mode, _len), "mode %u, %u bytes",	\
			      _mode, _len);						\
} while (0)

/* The case could not show what it is named for.  Unless it failed anyway, it is skipped. */
static inline void skip_unless_failed(struct kunit *test, const char *reason)
{
	if (READ_ONCE(test->status) != KUNIT_FAILURE)
		kunit_mark_skipped(test, "%s", reason);
}

void *alloc_bytes(struct kunit *test, size_t size);
/* The name of the case's back end.  If the CPU lacks that, the case is skipped. */
const char *backend_of(struct kunit *test);

#endif /* _BLAKE3_KUNIT_COMMON_H */
