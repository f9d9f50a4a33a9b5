# SPDX-License-Identifier: GPL-2.0-or-later
# The set-up that the demo and the tests share: packages, source and build.
# shellcheck shell=bash

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$(realpath -m "${CONS_AVAIL_BUILD:-$top/build}")
export CONS_AVAIL_BUILD=$build
slurm_prefix=
slurm_source=
arguments=()

packages=(autoconf automake bash-completion dpkg-dev gcc iproute2 libc6-dev
	libhwloc-dev libjson-c-dev libsmartcols-dev libtool make munge
	pkg-config python3)
slurm_packages=(libslurm-dev slurm-client slurmctld slurmd)

# shellcheck source=scripts/lib/debian.sh
. "$top/scripts/lib/debian.sh"

say() {
	printf '==> %s\n' "$*"
}

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		command -v sudo >/dev/null || die "run this as root, or install sudo"
		sudo "$@"
	fi
}

# Runs Debian's Python as root, which a cluster's namespaces need.
run_python() {
	as_root env CONS_AVAIL_BUILD="$build" CI="${CI:-}" \
		PYTHONPATH="$top/testsuite" \
		PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 "$@"
}

# Takes the usage text and the command line; leaves the rest in $arguments.
parse_options() {
	local usage=$1 word
	shift
	for word; do
		case $word in
		--with-slurm=?*) slurm_prefix=$(realpath -ms "${word#*=}") ;;
		--with-slurm-source=?*) slurm_source=$(realpath -ms "${word#*=}") ;;
		--with-slurm*) die "write --with-slurm=PREFIX or --with-slurm-source=DIR" ;;
		-h | --help)
			cat <<-EOF
				$usage

				Installs any missing Debian packages, fetches Slurm's source, and
				builds in \$CONS_AVAIL_BUILD (default: build/). Needs root or sudo.

				  --with-slurm=PREFIX      use this Slurm instead of Debian's
				  --with-slurm-source=DIR  the unpacked source of that Slurm
			EOF
			exit
			;;
		*) arguments+=("$word") ;;
		esac
	done
	[[ -z $slurm_prefix || $slurm_source ]] ||
		die "--with-slurm also needs --with-slurm-source=DIR"
}

# Shows a command's output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) && return
	printf '%s\n' "$output" >&2
	die "failed: $*"
}

build_plugin() {
	local stamp=$build/configured-for configured_for
	local options=(--enable-werror "--with-slurm=${slurm_prefix:-/usr}"
		"--with-slurm-source=$slurm_source")

	say "Building in $build"
	[[ -x $top/configure ]] || quietly "$top/bootstrap"
	# A package installed since the last run may change what configure finds.
	configured_for="${options[*]} $(installed_packages | cksum)"
	if [[ ! -e $build/Makefile || ! -e $stamp ||
		$(<"$stamp") != "$configured_for" ]]; then
		rm -f "$stamp"
		quietly env -C "$build" "$top/configure" "${options[@]}"
		echo "$configured_for" >"$stamp"
	fi
	quietly make -C "$build" -j"$(nproc)"
}

set_up() {
	if [[ -z $slurm_prefix ]]; then
		[[ ! -e /usr/bin/sinfo ]] ||
			installed_version slurm-client >/dev/null ||
			die "the Slurm in /usr is not Debian's: to use it, give" \
				"--with-slurm=/usr --with-slurm-source=DIR"
		packages+=("${slurm_packages[@]}")
	fi
	install_packages "${packages[@]}"

	mkdir -p "$build"
	if [[ -z $slurm_source ]]; then
		slurm_source=$(installed_version slurm-wlm-basic-plugins)
		slurm_source=$build/slurm-${slurm_source#*:}
		[[ -d $slurm_source ]] || fetch_slurm_source "$slurm_source"
	fi
	build_plugin
}

# Puts the source of a release at $build/releases/COMMIT.tar, if it can.
pack_release() {
	local archive=$build/releases/$1.tar

	mkdir -p "${archive%/*}"
	[[ -s $archive ]] || git -C "$top" -c safe.directory="$top" \
		archive -o "$archive" "$1" 2>/dev/null
}
