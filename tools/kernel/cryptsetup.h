/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether the programs that open volumes through libcryptsetup take BLAKE3 */
#ifndef BLAKE3CTL_CRYPTSETUP_H
#define BLAKE3CTL_CRYPTSETUP_H

/* Where packaging/install puts the bridge */
#define BRIDGE_DIR	"/usr/lib/blake3/ossl-modules"

/* Each answer starts with yes, no or unknown, and goes on to say what to do. */
void ask_cryptsetup(const char **veritysetup, const char **systemd);

#endif /* BLAKE3CTL_CRYPTSETUP_H */
