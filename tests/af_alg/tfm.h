/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs that use AF_ALG share.  Include it first. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_alg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Return a socket for @name, with @key unless that is NULL.  Or return -1, and set errno. */
static inline int open_tfm(const char *name, const void *key, size_t key_len)
{
	struct sockaddr_alg addr = { .salg_family = AF_ALG, .salg_type = "hash" };
	int tfm = socket(AF_ALG, SOCK_SEQPACKET, 0);

	snprintf((char *)addr.salg_name, sizeof(addr.salg_name), "%s", name);
	if (tfm < 0 || (!bind(tfm, (struct sockaddr *)&addr, sizeof(addr)) &&
			(!key || !setsockopt(tfm, SOL_ALG, ALG_SET_KEY, key, key_len))))
		return tfm;
	close(tfm);
	return -1;
}
