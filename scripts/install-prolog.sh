#!/bin/sh
# Installs SWI-Prolog if it is missing, or prints the one line that would.
command -v swipl >/dev/null && exit 0

if command -v apt-get >/dev/null; then
    line="sudo apt-get update && sudo apt-get install swi-prolog-nox"
    [ "$(id -u)" = 0 ] && as_root="" || as_root="sudo -n"
    if $as_root true 2>/dev/null; then
        echo "Installing SWI-Prolog"
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq swi-prolog-nox >/dev/null
    fi
elif command -v brew >/dev/null; then
    line="brew install swi-prolog"
    $line
elif command -v dnf >/dev/null; then
    line="sudo dnf install pl"
elif command -v pacman >/dev/null; then
    line="sudo pacman -S swi-prolog"
elif [ "$(uname)" = Darwin ]; then
    line="brew install swi-prolog"
else
    line="conda install -c conda-forge swi-prolog"
fi

command -v swipl >/dev/null && exit 0
echo "SWI-Prolog is needed, and could not be installed. Run: $line" >&2
exit 1
