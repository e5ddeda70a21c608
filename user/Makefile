# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Builds $(BUILD)/libblake3-linux.a: the module's library, for a process.

BUILD ?= build

top := ..
include library.mk
