/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An image's options: one table for the commands, the mount helper and the target's table line */
#ifndef BLAKE3CTL_IMAGE_OPTIONS_H
#define BLAKE3CTL_IMAGE_OPTIONS_H

enum image_option_id {
	OPTION_TREE, OPTION_SIGNATURE, OPTION_RESTART, OPTION_PANIC, OPTION_PARTITION, IMAGE_OPTIONS
};

/**
 * struct image_option - a row of that table
 * @name: in fstab, and after "--" in a command
 * @value: what --help calls its value, or NULL if it takes none
 * @word: its word in the target's table line, or NULL if the kernel is not told of it
 * @help: its line of --help
 */
struct image_option {
	const char *name, *value, *word, *help;
};

extern const struct image_option image_options[IMAGE_OPTIONS];

#endif /* BLAKE3CTL_IMAGE_OPTIONS_H */
