#!/bin/sh
# Installs a program if it is missing, or prints the one line that would.
# Usage: install.sh COMMAND NAME APT_PACKAGE PACKAGE_ELSEWHERE [SERVICE]
# SERVICE is one that the apt package starts, and that is not wanted.
PATH="$PATH:/usr/sbin"
command -v "$1" >/dev/null && exit 0

if command -v apt-get >/dev/null; then
    line="sudo apt-get update && sudo apt-get install $3"
    [ "$(id -u)" = 0 ] && as_root="" || as_root="sudo -n"
    if $as_root true 2>/dev/null; then
        echo "Installing $2"
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$3" >/dev/null
        if [ -n "$5" ]; then
            $as_root service "$5" stop >/dev/null
            $as_root update-rc.d "$5" disable >/dev/null
        fi
    fi
elif command -v brew >/dev/null; then
    line="brew install $4"
    $line
elif [ "$(uname)" = Darwin ]; then
    line="brew install $4"
elif command -v pacman >/dev/null; then
    line="sudo pacman -S $4"
else
    line="conda install -c conda-forge $4"
fi

command -v "$1" >/dev/null && exit 0
echo "$2 is needed, and could not be installed. Run: $line" >&2
exit 1
