# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# The one list of sources. Kbuild and user/library.mk include it; DKMS's copy and
# kernel-patch read it through scripts/sources.

# The library, in the kernel and in a process
blake3_lib := lib/start.c lib/selftest.c lib/params.c lib/hash.c lib/tree.c lib/parents.c \
	      lib/lanes.c lib/node.c lib/many.c lib/batch.c lib/stream.c lib/subtree.c \
	      lib/xof.c lib/parallel.c lib/stored.c lib/bao/nodes.c lib/bao/tree.c \
	      lib/bao/verify.c blake3_generic.c
blake3_x86_64 := blake3_avx2_glue.c blake3_sse41.S blake3_avx2.S blake3_avx512.S
blake3_arm64 := blake3_neon_glue.c blake3_neon.S

# The rest of blake3.ko
blake3_kernel := blake3_module.c lib/scatterlist.c
blake3_shash := crypto/drivers.c crypto/shash.c crypto/pool.c crypto/stages.c crypto/quota.c \
		crypto/marks.c

# dm-blake3.ko
blake3_dm := dm/target.c dm/read.c dm/small.c dm/recheck.c dm/order.c dm/block.c dm/tree.c \
	     dm/bounce.c dm/report.c dm/signature.c

# blake3fs.ko
blake3_fs := fs/super.c fs/entries.c fs/inode.c fs/size.c fs/read.c fs/direct.c fs/window.c \
	     fs/queue.c fs/fill.c fs/check.c fs/tree.c fs/open.c fs/backing.c fs/report.c \
	     fs/ioctl.c

# What those include
blake3_public := include/crypto/blake3.h include/crypto/blake3_bao.h \
		 include/crypto/blake3_stored.h include/crypto/blake3_types.h
blake3_private := compat/blake3_compat.h compat/blake3_compat_block.h compat/blake3_compat_fs.h \
		  compat/blake3_cpuid.h lib/blake3_backend.h lib/blake3_constants.h \
		  lib/blake3_tree.h lib/lanes.h lib/node.h lib/parents.h lib/selftest_vectors.h \
		  lib/bao/bao.h x86/round.S x86/rows.S x86/columns.S x86/expand.S x86/quads.S \
		  x86/double.S crypto/drivers.h crypto/marks.h crypto/pool.h crypto/quota.h \
		  crypto/shash.h dm/image.h fs/blake3fs.h fs/trace.h include/uapi/blake3fs.h \
		  include/uapi/blake3fs_limits.h

# BLAKE2b: its library, and the rest of blake2b-avx2.ko
blake2b_lib := blake2b/hash.c blake2b/lanes.c blake2b/glue.c blake2b/scalar.c
blake2b_x86_64 := blake2b/avx2.S
blake2b_kernel := blake2b/module.c
blake2b_headers := include/crypto/blake2b_ext.h blake2b/compress.h blake2b/constants.h

# What kbuild needs for BLAKE3, on any architecture, and what it needs for BLAKE2b as well
blake3_files := VERSION Kbuild dm/Kbuild fs/Kbuild sources.mk compat/probe.mk compat/probe.sh \
		$(blake3_lib) $(blake3_x86_64) $(blake3_arm64) \
		$(blake3_kernel) $(blake3_shash) $(blake3_dm) $(blake3_fs) \
		$(blake3_public) $(blake3_private)
blake2b_files := blake2b/Kbuild $(blake2b_lib) $(blake2b_x86_64) $(blake2b_kernel) \
		 $(blake2b_headers)

objects_of = $(addsuffix .o,$(basename $(1)))
