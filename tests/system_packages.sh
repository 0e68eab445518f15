#!/bin/sh
# The tests need Chromium, npm and, on Linux, bubblewrap. The hub's test needs its proxy too. Install what is missing, where we may.
set -eu
has() { command -v "$1" >/dev/null 2>&1; }
has_chromium() { [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome; }

# apt-get waits for only one of its three locks, however it is asked.
apt_get() {
    for _ in $(seq 120); do
        said=$(LC_ALL=C DEBIAN_FRONTEND=noninteractive apt-get -y -qq "$@" 2>&1) && return
        case "$said" in
            *"Could not get lock"*) echo "Waiting for another apt to finish." && sleep 5 ;;
            *) break ;;
        esac
    done
    echo "$said" >&2
    return 1
}
install() {
    if has apt-get && [ "$(id -u)" = 0 ]; then
        apt_get update
        apt_get install "$@"
    fi
}

{ has_chromium && has bwrap; } || install chromium bubblewrap
has_chromium || .venv/bin/playwright install chromium
if [ "$(uname)" = Linux ] && ! has bwrap; then
    echo "The sandbox tests need bubblewrap. Install that package, then run make test again." >&2
    exit 1
fi

has npm || install npm
if ! has npm; then
    echo "The site's tests need Node.js 18 or newer, with npm. Install that, then run make test again." >&2
    exit 1
fi

if [ -n "${CI:-}${TEST_HUB:-}" ] && [ ! -x .venv/proxy/node_modules/.bin/configurable-http-proxy ]; then
    npm install --silent --no-package-lock --prefix .venv/proxy configurable-http-proxy@5.3.0
fi
