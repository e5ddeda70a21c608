#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh

# On one line, as the console may not show any later ones
blake3_said=$(blake3-open-root open "$(getcmdline)" 2>&1) ||
	die "$(echo "$blake3_said" | tr "\n" " ")"
[ ! "$blake3_said" ] || warn "$blake3_said"
