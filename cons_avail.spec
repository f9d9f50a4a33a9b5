# SPDX-License-Identifier: GPL-2.0-or-later
# The RPM package, for the installed Slurm; doc/packages.md has the options.

%bcond_with cons_tres_avail
%if %{with cons_tres_avail}
%global plugin_name cons_tres_avail
%global package_name slurm-cons-tres-avail
%global rival_name slurm-cons-avail
%else
%global plugin_name cons_avail
%global package_name slurm-cons-avail
%global rival_name slurm-cons-tres-avail
%endif

%{!?slurm_prefix:%global slurm_prefix /usr}
%global slurm_package slurm%{?slurm_suffix}

%bcond_without slurm_rpm
%if %{with slurm_rpm}
%if %{undefined slurm_version}
%global slurm_version %(rpm -q --qf '%%{EVR}\\n' %{slurm_package} | grep -m1 '^[0-9]')
%endif
%if "%{slurm_version}" == ""
%{error:no %{slurm_package} package is installed: install it, or see doc/packages.md for slurm_suffix, slurm_version and --without slurm_rpm}
%endif
%else
%if %{undefined slurm_version}
%global slurm_version %(awk '$1 == "Version:" { print $2 }' '%{?slurm_source}/META')
%endif
%if "%{slurm_version}" == ""
%{error:found no version of Slurm: --define 'slurm_source DIR'}
%endif
# No package provides Slurm's libraries.
%global __requires_exclude ^libslurm
%endif

# Both keep the epoch, if the version has one.
%global slurm_series %(echo '%{slurm_version}' | cut -d. -f1,2)
%global after_series %(echo '%{slurm_version}' | awk -F. '{ print $1 "." substr($2 + 101, 2) }')

# No link-time optimization, as in Slurm's own spec.
%global _lto_cflags %{nil}

Name:           %{package_name}
Version:        0.2.0
Release:        1.slurm%(echo '%{slurm_version}' | cut -d: -f2 | tr - .)
Summary:        Slurm's cons_tres with memory and exclusivity put right
License:        GPL-2.0-or-later
Source0:        cons_avail-%{version}.tar.gz

BuildRequires:  gcc make
BuildRequires:  pkgconfig(hwloc) >= 2.0
BuildRequires:  pkgconfig(json-c) >= 0.13
BuildRequires:  pkgconfig(smartcols) >= 2.32
%if %{with slurm_rpm}
# cons_tres and libslurmfull are in the main package.
BuildRequires:  %{slurm_package} = %{slurm_version}
BuildRequires:  slurm-devel%{?slurm_suffix} = %{slurm_version}
# Any release of the series will do, so that Slurm's updates can be installed.
Requires:       %{slurm_package}%{?_isa} >= %{slurm_series}
Requires:       %{slurm_package}%{?_isa} < %{after_series}
%endif
Conflicts:      %{rival_name}

%description
select/%{plugin_name} is a SelectType plugin, layered over the installed
cons_tres. A job gets the memory that it asked for, a node never hands out
more memory than it has, and an exclusive job runs alone.

Its command savail says why a job waits, what memory is really available,
and what is wrong with the configuration.

%prep
%setup -q -n cons_avail-%{version}

%build
%configure --with-slurm='%{slurm_prefix}' \
	--with-slurm-source='%{?slurm_source}' \
	--with-plugin-name=%{plugin_name}
%make_build

%install
# savail finds Slurm's libraries by a run path, which check-rpaths would call
# invalid under a prefix such as /opt.
export QA_RPATHS=0x2
%make_install
# The star matches the man pages once rpmbuild has compressed them.
find '%{buildroot}' ! -type d -printf '/%%P\n' |
	sed '\|^%{_mandir}/|s/$/*/' >installed-files

%files -f installed-files
%dir %{_libexecdir}/cons_avail
%license COPYING
%doc README.md CHANGELOG.md slurm.conf.example doc/*.md
