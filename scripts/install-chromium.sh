#!/bin/sh
# Debian's Chromium on Debian, and Playwright's own build elsewhere.
set -eu
if grep -qsx 'ID=debian' /etc/os-release; then
  "$(dirname "$0")/apt-install.sh" chromium fonts-dejavu-core
else
  .venv/bin/playwright install --with-deps chromium
fi
