# SPDX-License-Identifier: GPL-2.0-only
# blake3ctl. DEPENDS += "blake3-tools-native" also brings it to an image's build.

LICENSE = "GPL-2.0-only | BSD-2-Clause"
LIC_FILES_CHKSUM = "file://COPYING;md5=b234ee4d69f5fce4486a80fdaf4a4263"
SRC_URI = "file://blake3-linux-${PV}.tar.gz"
S = "${WORKDIR}/blake3-linux-${PV}"
inherit pkgconfig
DEPENDS:class-target = "json-c libkcapi libdevmapper openssl util-linux"
EXTRA_OEMAKE:class-native = "OFFLINE=1"
BBCLASSEXTEND = "native"
do_compile() {
    oe_runmake tools
}
do_install() {
    install -D tools/blake3ctl ${D}${bindir}/blake3ctl
}
