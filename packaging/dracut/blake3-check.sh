#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh

blake3_error=$(blake3-open-root check "$(getcmdline)" 2>&1) || die "$blake3_error"
