# SPDX-License-Identifier: GPL-2.0-or-later
# Get packages and Slurm's source from the machine's own Debian archive.
# shellcheck shell=bash

# Prints the installed version of a package; fails if there is none.
installed_version() {
	dpkg-query -W -f '${db:Status-Status} ${Version}\n' "$1" 2>/dev/null |
		sed -n 's/^installed //p' | grep -m1 .
}

installed_packages() {
	dpkg-query -W -f '${db:Status-Status} ${binary:Package}\n' |
		sed -n 's/^installed //p' | sort
}

# Runs apt-get install under a policy that forbids starting any service.
install_without_starting() (
	policy=/usr/sbin/policy-rc.d
	if [[ -e $policy ]]; then
		as_root mv "$policy" "$policy.cons_avail"
		trap 'as_root mv "$policy.cons_avail" "$policy"' EXIT
	else
		trap 'as_root rm -f "$policy"' EXIT
	fi
	printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
	as_root chmod 755 "$policy"
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@"
)

disable_services_of() {
	local package service
	for package; do
		for service in $(dpkg -L "$package" |
			sed -n 's|^/etc/init\.d/||p'); do
			as_root update-rc.d "$service" disable
		done
	done
}

# Installs those of the packages that are missing.
install_packages() {
	local package version before missing=() added=()
	local options=(--no-install-recommends --no-remove)

	command -v apt-get >/dev/null ||
		die "this script needs Debian; elsewhere, run configure and make"
	for package; do
		installed_version "$package" >/dev/null && continue
		# A further part of Slurm has to match the installed ones.
		if [[ $package == *slurm* ]] &&
			version=$(installed_version slurm-wlm-basic-plugins); then
			package+="=$version"
		fi
		missing+=("$package")
	done
	((${#missing[@]})) || return 0

	say "Installing, with their services stopped and disabled: ${missing[*]}"
	as_root apt-get update -qq ||
		say "Some package lists are out of date; trying anyway"
	if apt-get install -s "${options[@]}" "${missing[@]}" |
		grep -E '^Inst [^ ]*slurm[^ ]* \['; then
		die "that would upgrade the installed Slurm: do so yourself first"
	fi
	before=$(installed_packages)
	install_without_starting "${options[@]}" "${missing[@]}"
	mapfile -t added < <(comm -13 <(echo "$before") <(installed_packages))
	disable_services_of "${added[@]}"
}

# Prints the address and name of each suite of the main archive that apt uses.
# The security archive is left out, as its mirrors may not serve sources.
debian_archives() {
	# shellcheck disable=SC2016
	local query=(apt-get indextargets --format '$(REPO_URI) $(RELEASE)'
		'Label: Debian' 'Component: main' 'Identifier: Packages')

	[[ $("${query[@]}") ]] || as_root apt-get update -qq >&2
	"${query[@]}" | sort -u | grep . || die "apt knows no Debian archive"
}

source_list() {
	local keyring=/usr/share/keyrings/debian-archive-keyring
	[[ -e $keyring.gpg ]] && keyring+=.gpg || keyring+=.pgp

	debian_archives | sed "s|.*|deb-src [signed-by=$keyring] & main|"
}

# Unpacks the source of the installed Slurm packages as the folder $1.
fetch_slurm_source() (
	target=$1 apt_dir=$1.apt
	version=$(installed_version slurm-wlm-basic-plugins) ||
		die "Debian's Slurm is not installed"
	options=(-qq
		-o "Dir::Etc::SourceList=$apt_dir/sources.list"
		-o "Dir::Etc::SourceParts=$apt_dir/sources.list.d"
		-o "Dir::State::Lists=$apt_dir/lists"
		-o "Dir::Cache=$apt_dir/cache"
		-o "APT::Sandbox::User=$(id -un)")

	say "Fetching the source of Slurm $version into $target"
	rm -rf "$apt_dir"
	mkdir -p "$apt_dir"/{sources.list.d,lists/partial,cache}
	cd "$apt_dir" || exit
	source_list >sources.list
	apt-get "${options[@]}" update
	# The archive keeps only the latest Debian revision of a release.
	apt-get "${options[@]}" source --download-only "slurm-wlm=$version" ||
		apt-get "${options[@]}" source --download-only slurm-wlm ||
		die "cannot fetch Slurm's source: unpack it yourself, and name its folder"
	dpkg-source --no-check --extract ./*.dsc unpacked >/dev/null
	mv unpacked "$target"
	rm -rf "$apt_dir"
)
