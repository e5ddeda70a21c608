/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Steps that a signal must not come between */
#ifndef BLAKE3CTL_SIGNALS_H
#define BLAKE3CTL_SIGNALS_H

#include <signal.h>

#include "base/base.h"

static inline sigset_t hold_signals(void)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	return before;
}

static inline void release_signals(const sigset_t *before)
{
	pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* On the result of hold_signals(): they arrive at the end of its scope. */
#define __autorelease	__cleanup(release_signals)

#endif /* BLAKE3CTL_SIGNALS_H */
