/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How a job tells its caller what happens on the way */
#ifndef BLAKE3CTL_OBSERVER_H
#define BLAKE3CTL_OBSERVER_H

#include "base/base.h"

/**
 * struct observer - a caller's callbacks
 * @start: work on @total bytes begins
 * @advance: @bytes more are done.  Threads may call this at once.
 * @stop: the work has ended, well or not
 * @notice: takes over an error that does not stop the job
 * @result_fd: where the caller prints its result
 * @message_fd: where it prints notices and errors
 */
struct observer {
	void (*start)(const char *label, u64 total);
	void (*advance)(u64 bytes);
	void (*stop)(void);
	void (*notice)(struct error *error);
	int result_fd, message_fd;
};

#endif /* BLAKE3CTL_OBSERVER_H */
