// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Lists of options, as mount(8) takes them */

#include <libmount/libmount.h>

#include "mount/mount.h"

unsigned long mount_apply_flags(const char *options, unsigned long flags)
{
	mnt_optstr_get_flags(options ?: "", &flags, mnt_get_builtin_optmap(MNT_LINUX_MAP));
	return flags;
}

struct error *mount_bad_options(const struct mount_request *request)
{
	return fail(EXIT_INVALID, "can't mount with the options '%s'", request->options ?: "");
}

struct error *mount_for_each_option(const char *options, option_visitor_t visit, void *arg)
{
	char *rest = (char *)(options ?: ""), *name, *value;
	size_t name_len, len;
	int result;

	while (!(result = mnt_optstr_next_option(&rest, &name, &name_len, &value, &len))) {
		__autofree char *key = xstrndup(name, name_len), *text = NULL, *whole = NULL;
		/* Quotes let a value have a comma. */
		size_t quoted = len >= 2 && *value == '"' && value[len - 1] == '"';

		text = value ? xstrndup(value + quoted, len - 2 * quoted) : NULL;
		whole = xstrndup(name, value ? value + len - name : name_len);
		try(visit(arg, key, text, whole));
	}
	return result < 0 ? fail(EXIT_INVALID, "can't parse the options '%s'", options) : NULL;
}
