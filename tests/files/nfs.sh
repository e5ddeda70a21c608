# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# NFS on a guest's loopback interface, which must be up.

# The options with which 127.0.0.1:/ mounts, as the type nfs4, with no helper
# shellcheck disable=SC2034
nfs_options=vers=4.2,addr=127.0.0.1,clientaddr=127.0.0.1

# serve_nfs DIR: export a new tmpfs there. The kernel's server is told directly what its
# daemon would tell it.
serve_nfs() {
	local caches=/proc/net/rpc forever=2147483647

	mount -t tmpfs export "$1"
	mount -t nfsd nfsd /proc/fs/nfsd
	echo "nfsd 127.0.0.1 $forever local" >$caches/auth.unix.ip/channel
	# The flags: an fsid, which is 0, and no check of subtrees
	echo "local $1 $forever $((0x2400)) 65534 65534 0" >$caches/nfsd.export/channel
	printf '%s\n' "local 1 \\x00000000 $forever $1" >$caches/nfsd.fh/channel
	echo '-3 +4' >/proc/fs/nfsd/versions
	echo 10 >/proc/fs/nfsd/nfsv4gracetime
	echo 'tcp 2049' >/proc/fs/nfsd/portlist
	echo 2 >/proc/fs/nfsd/threads
}
