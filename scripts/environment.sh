# Sourced by scripts/play and scripts/test, which set $root first.

# prepare NAME [EXTRA] sets $venv to .venvs/NAME, and builds it if it is missing or out of date.
prepare() {
    venv="$root/.venvs/$1"
    # The stamp is written last, and holds the checkout's path because a venv cannot be moved.
    stamp=$(printf '%s\n' "$root"; cat "$root/pyproject.toml")
    if [ -x "$venv/bin/python" ] && [ "$(cat "$venv/ready" 2>/dev/null)" = "$stamp" ]; then
        return
    fi
    for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
        [ -n "$python" ] || no_python
        if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1; then
            break
        fi
    done
    "$python" -I "$root/scripts/environment.py" "$venv" "$root" "$stamp" "${2:-}" </dev/null >&2
}

no_python() {
    cat >&2 <<MESSAGE
Duet needs Python 3.11 or later, and found $(python3 -V 2>/dev/null || echo "no python3"). To get it:
  Debian 12, Ubuntu 24.04 or later:  sudo apt install python3 python3-venv
  Fedora:                            sudo dnf install python3
  macOS, and any other system:       https://www.python.org/downloads/
Then run this again.
MESSAGE
    exit 1
}
