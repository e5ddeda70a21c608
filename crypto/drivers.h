/* SPDX-License-Identifier: GPL-2.0-only */
/* Registering the shash drivers; see drivers.c */
#ifndef _BLAKE3_DRIVERS_H
#define _BLAKE3_DRIVERS_H

#if IS_ENABLED(CONFIG_CRYPTO_HASH2)
int blake3_drivers_init(void);
void blake3_drivers_exit(void);
#else
static inline int blake3_drivers_init(void)
{
	return 0;
}

static inline void blake3_drivers_exit(void)
{
}
#endif

#endif /* _BLAKE3_DRIVERS_H */
