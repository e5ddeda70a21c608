/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What "blake3ctl list" and "blake3ctl scrub" share */
#ifndef BLAKE3CTL_CMD_MONITOR_H
#define BLAKE3CTL_CMD_MONITOR_H

#include "cmd/cli.h"
#include "monitor/monitor.h"

/* Add each of @names, or everything if there are none.  Print any errors, and return a status. */
static inline int take_inventory(struct inventory *inventory, char **names)
{
	int status = 0;

	do {
		struct error *error = *names ? inventory_add(inventory, *names++) :
					       inventory_add_all(inventory);

		if (error) {
			report(error);
			status = EXIT_INVALID;
		}
	} while (*names);
	return status;
}

#endif /* BLAKE3CTL_CMD_MONITOR_H */
