# packaging/modules defines the macros, and fills the folder "stage".

# Stripping would take the signatures off.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none

Name:           kmod-blake3-%{kernel}
Version:        %{module_version}
Release:        1
Summary:        BLAKE3 modules for Linux %{kernel}
License:        GPL-2.0-only
AutoReqProv:    no
Conflicts:      blake3-dkms
Requires(post): kmod
Requires(postun): kmod

%description
The BLAKE3 hash, its image target and its file system, built and signed for
one kernel.

%install
cp -a %{_topdir}/stage/. %{buildroot}

%post
depmod %{kernel}

%postun
[ ! -f /lib/modules/%{kernel}/modules.order ] || depmod %{kernel}

%files
/lib/modules/%{kernel}/updates/blake3
