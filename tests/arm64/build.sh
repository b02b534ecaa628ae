#!/bin/bash
# Cross-builds the tracer, the reader and a target into build-arm64/. Debian's arm64 libraries,
# busybox and kernel are unpacked into build-arm64/sysroot, and the machine's own dpkg is left alone.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$PWD/build-arm64
sysroot=$build/sysroot

arm64_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root \
        -o "Dir::State=$build/apt" -o "Dir::State::status=$build/apt/status" \
        -o "Dir::Cache=$build/apt" "$@"
}

unpack_sysroot() {
    local package names
    mapfile -t names <<<"$packages"
    rm -rf "$build"
    mkdir -p "$build"/apt/{lists,archives}/partial "$sysroot"/usr/{bin,lib}
    ln -s usr/bin usr/lib "$sysroot"
    touch "$build/apt/status"
    arm64_apt update
    arm64_apt install -y --download-only --no-install-recommends "${names[@]}" libc6-dev \
        busybox-static linux-image-cloud-arm64
    for package in "$build"/apt/archives/{lib,zlib,linux-,nettle,busybox,systemtap}*.deb; do
        dpkg-deb --fsys-tarfile "$package" |
            tar -x -C "$sysroot" --keep-directory-symlink --exclude ./lib/modules
    done
    # An absolute link would lead to this machine's files.
    find "$sysroot" -type l -lname '/*' -printf '%l\0%p\0' | while IFS= read -rd '' to; do
        IFS= read -rd '' link
        ln -sfn "$sysroot$to" "$link"
    done
    rm -r "$build/apt"
    mv "$sysroot"/boot/vmlinuz-* "$sysroot/vmlinuz"
    echo "$packages" >"$sysroot/packages"
}

packages=$(grep -h -- '-dev$' packages.txt {loader,reader}/packages.txt)
[[ $(cat "$sysroot/packages" 2>/dev/null) == "$packages" ]] || unpack_sysroot
cmake --preset tracer -B "$build" --toolchain "$PWD/tests/arm64/toolchain.cmake" \
    "-DCMAKE_SYSROOT=$sysroot" -DWTRACE_WERROR=ON --log-level=WARNING >/dev/null
cmake --build "$build"
aarch64-linux-gnu-gcc --sysroot "$sysroot" -O2 -g -mbranch-protection=standard -D_GNU_SOURCE \
    -Iusdt -Iformat tests/tracer/programs/puppet.c "$build/lib/libwtrace.a" -o "$build/bin/puppet"
