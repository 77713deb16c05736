#!/usr/bin/env bash
# Build the Dockerfile and run the image with no engine and no registry.
# Needs root, buildah and debootstrap. The base is a minimal Debian with its own Python.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
port=${PORT:-8765}
builder=(buildah --root "$work/store" --runroot "$work/run" --storage-driver vfs)
server=""
trap '[ -z "$server" ] || kill "$server" 2>/dev/null; rm -rf "$work"' EXIT

debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm \
  "$work/base" >/dev/null
scratch=$("${builder[@]}" from scratch)
"${builder[@]}" add -q "$scratch" "$work/base" / >/dev/null
"${builder[@]}" commit -q --rm "$scratch" base >/dev/null
certificates=/etc/ssl/certs/ca-certificates.crt
"${builder[@]}" bud -q --format docker --pull-never --isolation chroot --build-arg BASE=base \
  --volume "$certificates:$certificates:ro" -t descent-lab . >/dev/null

container=$("${builder[@]}" from --pull-never descent-lab)
inside=("${builder[@]}" run --isolation chroot --env "DESCENT_LAB_PORT=$port"
  --env DESCENT_LAB_HOST=127.0.0.1 "$container" --)
setting() { "${builder[@]}" inspect --type image --format "$1" descent-lab; }
mapfile -t command < <(setting '{{range .Docker.Config.Cmd}}{{println .}}{{end}}' | grep .)
mapfile -t health < <(setting '{{range .Docker.Config.Healthcheck.Test}}{{println .}}{{end}}' | grep .)

[ "$("${inside[@]}" id -u)" != 0 ]
"${inside[@]}" touch /tmp/began
"${inside[@]}" sh -c 'echo $$ >/tmp/pid; exec "$@"' sh "${command[@]}" 2>"$work/log" &
runner=$!
for _ in $(seq 60); do "${inside[@]}" "${health[@]:1}" 2>/dev/null && break || sleep 1; done
server=$("${inside[@]}" cat /tmp/pid)
"${inside[@]}" "${health[@]:1}"

curl -fsS --noproxy '*' --json '{}' "http://127.0.0.1:$port/api/v1/trajectories" >"$work/race"
grep -q '"settled_at":62' "$work/race"
curl -fsS --noproxy '*' --json '{"optimizers": [{"name": "gd", "label": "梯度"}]}' \
  "http://127.0.0.1:$port/api/v1/exports/pdf" >"$work/figure"
grep -aq NotoSansCJK "$work/figure"
for page in "" docs join lessons/adam metrics; do
  curl -fsS --noproxy '*' -o /dev/null "http://127.0.0.1:$port/$page"
done
if grep -iE "Compiling the kernel|matplotlib" "$work/log"; then exit 1; fi
# What a read-only root needs: nothing was written outside the volumes.
written=$("${inside[@]}" sh -c 'find /opt /usr /var /home -type f -newer /tmp/began 2>/dev/null || :')
[ -z "$written" ] || { echo "Written outside the volumes: $written"; exit 1; }

kill -TERM "$server"
wait "$runner"
server=""
cat "$work/log"
echo "The image builds, starts warm without root, is healthy, races and stops cleanly."
