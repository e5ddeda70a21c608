%global modulesdir %(pkg-config --variable=modulesdir libcrypto)
# A static library must hold machine code, and LTO does not follow assembly.
%global _lto_cflags %{nil}
# blake3-hub-sums runs on the Python that has huggingface_hub, which is often a user's own.
%global __brp_mangle_shebangs_exclude_from blake3-hub-sums

Name:           blake3-linux
Version:        %(cat VERSION)
Release:        1%{?dist}
Summary:        BLAKE3 for the Linux kernel
License:        GPL-2.0-only AND (GPL-2.0-only OR BSD-2-Clause)
Source0:        %{name}-%{version}.tar.gz
BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(blkid)
BuildRequires:  pkgconfig(devmapper)
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libcrypto) >= 3
BuildRequires:  pkgconfig(libkcapi)
BuildRequires:  pkgconfig(mount)

%description
Kernel modules, a tool, a library and an OpenSSL provider for the BLAKE3 hash.

%package -n blake3-dkms
Summary:        BLAKE3 hash for the kernel's crypto API (DKMS)
BuildArch:      noarch
Requires:       dkms
Requires(post): dkms
Requires(preun): dkms
Recommends:     blake3-tools

%description -n blake3-dkms
The blake3 module serves dm-verity, dm-integrity, AF_ALG programs and any
kernel code that takes a hash by name. The dm-blake3 module checks every read
of a disk image against its BLAKE3 digest, and blake3fs does the same for a
folder of files. DKMS builds them for each kernel whose headers are installed.

%package -n blake3-tools
Summary:        Verified files, images and dm-verity volumes with BLAKE3
Suggests:       python3-huggingface-hub

%description -n blake3-tools
blake3ctl mounts folders and disk images that are checked against their BLAKE3
digest, and formats, verifies and opens dm-verity volumes. A dracut module
opens a verified root file system.

%package -n blake3-openssl
Summary:        BLAKE3 for OpenSSL 3, veritysetup and systemd

%description -n blake3-openssl
An OpenSSL provider, a bridge by which libcryptsetup finds it, and drop-ins
that turn the bridge on for the systemd units that open dm-verity volumes.

%package devel
Summary:        The BLAKE3 library of the Linux module, for programs
License:        GPL-2.0-only OR BSD-2-Clause
Provides:       %{name}-static = %{version}-%{release}

%description devel
A static library and its headers, with batches of blocks, subtrees, threads and
verified streaming.

%prep
%autosetup

%build
%{?set_build_flags}
%make_build tools openssl library

%install
for part in module tools openssl library; do
    DESTDIR=%{buildroot} PREFIX=%{_prefix} LIBDIR=%{_libdir} packaging/install $part
done
rm -r %{buildroot}%{_datadir}/initramfs-tools
# Executable, so that rpm finds what they link, and strips them
find %{buildroot} -type f -name '*.so' -exec chmod 755 {} +

%check
test "$(printf abc | tools/blake3ctl sum --no-names)" = \
    6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85

%post -n blake3-dkms
# DKMS refuses a kernel that dkms.conf excludes, which is no reason to fail.
dkms add blake3/%{version} || :
for headers in /lib/modules/*/build/Makefile; do
    release=${headers#/lib/modules/}
    [ ! -f "$headers" ] || dkms install blake3/%{version} -k "${release%/build/Makefile}" || :
done

# After an upgrade to another release of this version, the new package needs what is there.
%preun -n blake3-dkms
if [ "$1" = 0 ] || [ "$(ls -d /usr/src/blake3-*/dkms.conf | wc -l)" != 1 ]; then
    dkms remove blake3/%{version} --all || :
fi

%files -n blake3-dkms
%license COPYING COPYING.BSD
%doc NEWS.md docs/install.md
%{_usrsrc}/blake3-%{version}
%dir %{_datadir}/blake3
%{_datadir}/blake3/module.mk

%files -n blake3-tools
%license COPYING COPYING.BSD
%doc NEWS.md docs/boot.md docs/dm-verity.md docs/files.md docs/images.md docs/operating.md docs/recipes.md
%{_bindir}/blake3ctl
%{_bindir}/blake3-hub-sums
%{_prefix}/sbin/mount.blake3
%{_prefix}/sbin/umount.blake3
%{_mandir}/man1/blake3ctl.1*
%{_mandir}/man1/blake3-hub-sums.1*
%{_mandir}/man8/mount.blake3.8*
%{_mandir}/man8/umount.blake3.8*
%{_datadir}/bash-completion/completions/blake3ctl
%dir %{_datadir}/blake3
%{_datadir}/blake3/open-root
%{_prefix}/lib/systemd/system/blake3-scrub.*
%{_prefix}/lib/dracut/modules.d/90blake3

%files -n blake3-openssl
%license COPYING COPYING.BSD
%doc docs/openssl.md
%{_prefix}/lib/blake3
%{modulesdir}/blake3.so
%dir %{_datadir}/blake3
%{_datadir}/blake3/openssl.cnf
%{_prefix}/lib/systemd/system/systemd-*.service.d
%{_prefix}/lib/dracut/modules.d/90blake3-openssl

%files devel
%license COPYING COPYING.BSD
%doc docs/library.md
%{_includedir}/blake3-linux
%{_libdir}/libblake3-linux.a
%{_libdir}/pkgconfig/blake3-linux.pc

%changelog
* Wed Dec 30 2026 BLAKE3 for Linux project <maintainers@blake3-linux.invalid> - 0.3.0-1
- Reboot or reload the modules after upgrading from 0.2: see NEWS.md.
- Show modification times and the owner's write bit in verified files.
- Report reads that fail for another cause than corruption.

* Tue Dec 29 2026 BLAKE3 for Linux project <maintainers@blake3-linux.invalid> - 0.2.0-1
- Add blake3fs and "blake3ctl files", which verify a folder of ordinary files.
- Add "blake3ctl list" and "blake3ctl scrub", uevents, and rules for IPE.
- Fix a kernel crash on a polled read of a mounted image.
- Let the mounts of one image share a device.
- Hash data that is not in the CPU cache faster.
- Offer blake3ctl and the BLAKE2b library under BSD-2-Clause as well.

* Fri Dec 25 2026 BLAKE3 for Linux project <maintainers@blake3-linux.invalid> - 0.1.0-1
- Package version 0.1.0.
