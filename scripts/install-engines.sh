#!/bin/sh
# Debian's WebKitGTK, and from conda-forge the oldest Firefox that the page supports.
set -eu
cd "$(dirname "$0")/.."

packages="webkit2gtk-driver xvfb fonts-dejavu-core libasound2 libdbus-glib-1-2 libgtk-3-0 libxtst6"
dpkg --status $packages >/dev/null 2>&1 || scripts/apt-install.sh $packages

version=$(sed -n 's/^firefox //p' .browserslistrc)
.venv-firefox/bin/firefox --version 2>/dev/null | grep "Firefox $version\." ||
  micromamba create -q -y -p "$PWD/.venv-firefox" -c conda-forge "firefox=$version" geckodriver=0.37
