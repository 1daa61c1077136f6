#!/usr/bin/env bash
# Checks the code for other platforms from x86-64 Linux.
#
#   scripts/check_platforms.sh [TARGET...]    by default, every target but Linux on x86-64
#
# Each target's standard library must be installed: `rustup target add TARGET`.
# macOS and Windows get clippy, with the C libraries left out, as their headers are not here.
# Linux on Arm is linked, and its vector code tested under qemu. It needs Debian's gcc-aarch64-linux-gnu,
# libc6-dev-arm64-cross and qemu-user.
set -euo pipefail
cd "$(dirname "$0")/.."

lint_without_c() {
    local variable=${1//-/_} archiver=${CARGO_TARGET_DIR:-$PWD/target}/empty-archiver
    # For MSVC, the build scripts expect to find the library that they asked for.
    mkdir -p "$(dirname "$archiver")"
    cat >"$archiver" <<'END'
#!/bin/sh
for word; do case $word in -out:*) : >"${word#-out:}" ;; esac; done
END
    chmod +x "$archiver"
    env "CC_$variable=true" "AR_$variable=$archiver" cargo clippy --locked --all-targets --target "$1" -- -D warnings
}

test_under_qemu() {
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu"
    cargo test --locked --target "$1" --lib -p docent-encoder -p docent-rank -- kernels:: vector:: the_default_
}

[ $# -gt 0 ] || set -- aarch64-apple-darwin x86_64-apple-darwin x86_64-pc-windows-msvc aarch64-unknown-linux-gnu
for target; do
    echo "== $target"
    case $target in
        aarch64-unknown-linux-gnu) test_under_qemu "$target" ;;
        *) lint_without_c "$target" ;;
    esac
done
