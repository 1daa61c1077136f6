#!/bin/sh
# Makes a release archive from a wheel for this machine: the programs, completions, man pages and licences.
#
# Usage: make_archive.sh WHEEL ARCHIVE, where ARCHIVE ends in .tar.gz or .zip
set -eu

usage="usage: make_archive.sh WHEEL NAME.tar.gz|NAME.zip"
wheel=${1:?$usage}
archive=${2:?$usage}
case $archive in
*.tar.gz) packer=tarfile name=$(basename "$archive" .tar.gz) ;;
*.zip) packer=zipfile name=$(basename "$archive" .zip) ;;
*) echo "$usage" >&2 && exit 2 ;;
esac
archive=$(cd "$(dirname "$archive")" && pwd)/$(basename "$archive")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m zipfile --extract "$wheel" "$work/wheel"
mkdir -p "$work/$name/completions"
cd "$work/$name"
cp ../wheel/*.data/scripts/* .
chmod +x docent* docctl*
cp ../wheel/*.dist-info/licenses/* .
for program in docent docctl; do
    "./$program" completions bash >"completions/$program.bash"
    "./$program" completions fish >"completions/$program.fish"
    "./$program" completions powershell >"completions/$program.ps1"
    "./$program" completions zsh >"completions/_$program"
    "./$program" man man1
done
cd ..
python3 -m "$packer" --create "$archive" "$name"
