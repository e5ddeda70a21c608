// SPDX-License-Identifier: GPL-2.0-only
/* Misbehave on purpose, to show that the harness notices.  For guests only. */
#include <linux/module.h>

static bool oops;
module_param(oops, bool, 0);
MODULE_PARM_DESC(oops, "Write through a null pointer instead of warning");

static int *nowhere;

static int __init fault_init(void)
{
	if (oops)
		WRITE_ONCE(*READ_ONCE(nowhere), 1);
	WARN_ON(!oops);
	return 0;
}
module_init(fault_init);

MODULE_DESCRIPTION("A warning or an oops on demand");
MODULE_LICENSE("GPL");
