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

%if %{undefined slurm_version}
%global slurm_version %(rpm -q --qf '%%{VERSION}-%%{RELEASE}\\n' slurm | grep -m1 '^[0-9]')
%endif
%if "%{slurm_version}" == ""
%{error:no slurm package is installed: install it, or --define 'slurm_version VERSION-RELEASE'}
%endif

Name:           %{package_name}
Version:        0.1.0
Release:        1.slurm%(echo '%{slurm_version}' | tr - .)
Summary:        Slurm's cons_tres with memory and exclusivity put right
License:        GPL-2.0-or-later
Source0:        cons_avail-%{version}.tar.gz

BuildRequires:  gcc make
BuildRequires:  pkgconfig(hwloc) >= 2.0
BuildRequires:  pkgconfig(json-c) >= 0.13
BuildRequires:  pkgconfig(smartcols) >= 2.32
BuildRequires:  slurm-devel = %{slurm_version}
Requires:       slurm%{?_isa} = %{slurm_version}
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
%configure --with-slurm-source='%{?slurm_source}' \
	--with-plugin-name=%{plugin_name}
%make_build

%install
%make_install
# The star matches the man pages once rpmbuild has compressed them.
find '%{buildroot}' ! -type d -printf '/%%P\n' |
	sed '\|^%{_mandir}/|s/$/*/' >installed-files

%files -f installed-files
%dir %{_libexecdir}/cons_avail
%license COPYING
%doc README.md slurm.conf.example doc/*.md
