# SPDX-License-Identifier: GPL-2.0-only
"""Where each of our sources goes in the kernel's tree, and how its text changes there."""

import re

# The first that matches gives the place.
PLACES = [
    (r"include/.*", r"\g<0>"),
    (r"lib/start\.c", "lib/crypto/blake3.c"),
    (r"lib/(blake3_\w+\.h)", r"include/crypto/internal/\1"),
    (r"lib/(.*)", r"lib/crypto/blake3/\1"),
    (r"blake3_generic\.c", "lib/crypto/blake3/generic.c"),
    (r"blake3_avx2_glue\.c", "lib/crypto/x86/blake3.h"),
    (r"blake3_neon_glue\.c", "lib/crypto/arm64/blake3.h"),
    (r"blake3_neon\.S", "lib/crypto/arm64/blake3-neon.S"),
    (r"(?:blake3_|x86/)(\w+\.S)", r"lib/crypto/x86/blake3-\1"),
    (r"tests/kunit/(.*)", r"lib/crypto/tests/blake3/\1"),
    (r"crypto/(.*)", r"crypto/blake3/\1"),
    (r"dm/(.*)", r"drivers/md/dm-blake3/\1"),
]


def includes(names: str) -> str:
    return "".join(f"#include <{name}.h>\n" for name in names.split())


COMPAT = r"#include <blake3_compat\w*\.h>\n"
BACKEND = r"#include <blake3_backend\.h>\n"
ARCH = "defined(CONFIG_CRYPTO_LIB_BLAKE3_ARCH)"
LIBRARY_INCLUDES = includes(
    "crypto/utils linux/bitops linux/build_bug linux/log2 linux/minmax linux/module linux/percpu"
    " linux/prefetch linux/sched linux/sizes linux/slab linux/string linux/unaligned"
    " linux/workqueue"
)
LIBRARY_MODULE = """
static void __exit blake3_mod_exit(void)
{
	blake3_put_backends();
}
module_exit(blake3_mod_exit);

MODULE_DESCRIPTION("BLAKE3 hash, keyed hash and key derivation");
MODULE_LICENSE("Dual BSD/GPL");
"""
DRIVERS_MODULE = """
module_init(blake3_drivers_init);
module_exit(blake3_drivers_exit);

MODULE_DESCRIPTION("Crypto API support for BLAKE3");
MODULE_LICENSE("GPL");
MODULE_IMPORT_NS("CRYPTO_INTERNAL");
"""
# What the drivers use of the library's insides
SHARED = "params_(?:plain|keyed|derive)|stream_\\w+|tree_(?:update|finup|finup_copy|digest)"
EXPORT = r'\g<0>EXPORT_SYMBOL_NS_GPL(\1, "CRYPTO_INTERNAL");\n'

# The end of a place, a pattern, and what replaces it. Each must match somewhere.
RULES = [
    # The compat header gives way to the kernel's own.
    (r"\.S", COMPAT, includes("linux/linkage")),
    (r"vectors\.h", COMPAT, includes("linux/init linux/types")),
    (r"image\.h", COMPAT, includes("asm/simd linux/hex linux/sizes linux/slab")),
    (r"backend\.h", COMPAT, LIBRARY_INCLUDES),
    (r"shash\.c", r"SHASH_CORE_OPS\((\w+), (\w+)\)",
     r".export_core\t\t= \1,\n\t.import_core\t\t= \2,"),
    (r"small\.c", r"queue_bh_work\(", "queue_work(system_bh_wq, "),
    (r"small\.c", r"struct bh_work", "struct work_struct"),
    (r"small\.c", r"(INIT|flush)_(?:BH|bh)_", r"\1_"),
    (r"_test\.c", r'HMAC_SHASH_DRIVER "', '"hmac-shash'),
    (r"types\.h", r"(?s)#ifdef __KERNEL__\n(.*?)#else\n.*?#endif\n#endif\n", r"\1"),
    (r"types\.h", r"!defined\(__ASSEMBLY__\) && ", ""),
    (r"target\.c", r"MODULE_VERSION.*\n", ""),
    # The kernel has no C++.
    (r"crypto/blake3(_bao|_stored)?\.h", r"#ifdef __cplusplus\n.*\n#endif\n\n", ""),
    # An architecture's glue is a header, which the library's first file includes.
    (r"/blake3\.h", r"\A// (.*)", r"/* \1 */"),
    (r"x86/blake3\.h", BACKEND, includes("asm/fpu/api crypto/internal/simd linux/cpufeature")),
    (r"arm64/blake3\.h", BACKEND, includes("asm/cputype asm/simd crypto/internal/simd")),
    (r"x86/blake3\.h", r"x86_is_intel\(\) && ",
     "boot_cpu_data.x86_vendor == X86_VENDOR_INTEL &&\n\t\t\t     "),
    (r"x86/blake3\.h", r"boot_cpu_family\(\)", "boot_cpu_data.x86"),
    (r"x86/blake3\.h", r"boot_cpu_model\(\)", "boot_cpu_data.x86_model"),
    (r"crypto/blake3\.c", r"<crypto/blake3\.h>\n",
     r'\g<0>\n#if defined(BLAKE3_ARCH)\n#include "blake3.h" /* $(SRCARCH)/blake3.h */\n#endif\n'),
    ("", r"#if defined\((?:CONFIG_X86_64\) \|\| defined\(BLAKE3_NEON|BLAKE3_ARCH)\)",
     "#ifdef CONFIG_CRYPTO_LIB_BLAKE3_ARCH"),
    ("", r"#ifdef CONFIG_X86_64", f"#if {ARCH} && defined(CONFIG_X86_64)"),
    ("", r"#ifdef BLAKE3_NEON", f"#if {ARCH} && defined(CONFIG_ARM64)"),
    ("", r"defined\(BLAKE3_NEON\)", f"{ARCH} && defined(CONFIG_ARM64)"),
    # The library and the drivers are modules of their own.
    (r"crypto/blake3\.c", r"library_initcall", "subsys_initcall"),
    (r"crypto/blake3\.c", r"\Z", LIBRARY_MODULE),
    (r"crypto/blake3\.c", r"(blake3_backends)\[\w+\] __ro_after_init;\n", EXPORT),
    (r"lib/crypto/blake3/\w+\.c", rf"(?ms)^void (blake3_(?:{SHARED}))\(.*?^}}\n", EXPORT),
    (r"drivers\.c", r'#include "drivers\.h"\n', ""),
    (r"drivers\.c", r"(?m)^(int __init|void __exit) ", r"static \1 "),
    (r"drivers\.c", r"\Z", DRIVERS_MODULE),
    (r"\.patch", r"\+\tselect CRYPTO\n\+\tselect CRYPTO_BLAKE3\n", "+\tselect CRYPTO_LIB_BLAKE3\n"),
    # The newest checkpatch asks for these.
    ("", r"kmalloc\(sizeof\((\*[\w>-]+)\), GFP_KERNEL\)", r"kmalloc_obj(\1)"),
    (r"common\.h", r"#define for_each_entry.*\n\n", ""),
    (r"\.c", r"for_each_entry\((\w+), (\w+)\)", r"for (\1 = \2; \1 < ARRAY_END(\2); \1++)"),
    # Files have other names.
    ("", r"<(blake3_\w+\.h)>", r"<crypto/internal/\1>"),
    (r"\.S", r"x86/(\w+\.S)", r"blake3-\1"),
    (r"tfm\.h", r"\.\./\.\./crypto/", "../../../../crypto/blake3/"),
    (r"image\.h", r"docs/images\.md", "\n * Documentation/admin-guide/device-mapper/blake3.rst"),
    (r"\.h", r"(?m) +$", ""),
    # Comments speak of what is not there.
    (r"\.patch", r"\+/\* not defined in include/crypto/ \*/\n", ""),
    (r"crypto/blake3\.c", r"\tif \(blake3_backends\[0\]\)\n.*\n\n", ""),
    (r"crypto/blake3\.h", r"(?s) \*\n \* In a process, .*?\.\n(?= \*/)", ""),
    (r"parents\.c", r"(?: \*\n)? \* docs/internals\.md draws this\.\n", ""),
    (r"vectors\.h", r"Generated by scripts/gen-vectors\.py, which says what is hashed",
     "From the BLAKE3 team's code.  Byte i of the message is i % 251."),
    (r"arm64/blake3\.h", r"On newer kernels a NEON", "A NEON"),
]  # fmt: skip

unused = set(RULES)


def place(source: str) -> str:
    return next(
        found.expand(to) for pattern, to in PLACES if (found := re.fullmatch(pattern, source))
    )


def convert(path: str, text: str) -> str:
    """The text of the file that is called `path` in the tree."""
    for rule in RULES:
        end, pattern, replacement = rule
        if re.search(f"{end}$", path):
            text, count = re.subn(pattern, replacement, text)
            if count:
                unused.discard(rule)
    return text
