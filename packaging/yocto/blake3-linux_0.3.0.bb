# SPDX-License-Identifier: GPL-2.0-only
# The modules. "make dist" writes the archive.

LICENSE = "GPL-2.0-only"
LIC_FILES_CHKSUM = "file://COPYING;md5=b234ee4d69f5fce4486a80fdaf4a4263"
SRC_URI = "file://blake3-linux-${PV}.tar.gz"
inherit module
