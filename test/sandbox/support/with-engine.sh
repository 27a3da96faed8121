#!/usr/bin/env bash
# Runs a command beside a Docker engine of its own, as root on Debian. The engine lives in private
# namespaces with no network, so it touches no other engine and ends with this script.
# The command gets SLUICE_TEST_DOCKER_HOST, and in SLUICE_TEST_IMAGE an image of the probe server.
set -euo pipefail
support=$(cd "$(dirname "$0")" && pwd)
project=$support/../../..
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sluice/test-engine
conda() { node "$project/cli/launcher/provide.js" "$@"; }

[ "$(id -u)" = 0 ] || { echo 'A Docker engine needs root.' >&2 && exit 1; }
if [ ! -e "$cache/.complete" ]; then
  rm -rf "$cache" && mkdir -p "$cache"
  download() { (cd "$cache" && apt-get -qq download docker.io containerd runc tini busybox-static); }
  download 2>/dev/null || { apt-get -qq update && download; }
  for package in "$cache"/*.deb; do dpkg -x "$package" "$cache" && rm "$package"; done
  touch "$cache/.complete"
fi
busybox=$(find "$cache" -type f -path '*/bin/busybox')
node=$(conda nodejs 24.16) python=$(conda python 3.13) uv=$(conda uv 0.12.21)

work=$(mktemp -d /tmp/sluice-engine-XXXXXX)
cgroup=$(basename "$work")
clear_away() {
  if [ -n "${engine:-}" ]; then
    # Ending the first process of a pid namespace ends all the others.
    kill -KILL $(cat "/proc/$engine/task/$engine/children") 2>/dev/null || true
    wait "$engine" 2>/dev/null || true
  fi
  find /sys/fs/cgroup/{,*/}"$cgroup" -depth -type d -delete 2>/dev/null || true
  rm -rf "$work"
}
trap clear_away EXIT
trap 'exit 1' INT TERM

# No image can be pulled, so one made of local files stands in for the Dockerfile's two bases.
root=$work/root
mkdir -p "$root"/{usr/bin,usr/local/{bin,lib},opt,etc,app} && mkdir -m 1777 "$root/tmp"
ln -s usr/bin "$root/bin"
cp "$busybox" "$root/usr/bin/"
for applet in sh env cp rm mkdir chown; do ln -s busybox "$root/usr/bin/$applet"; done
printf '#!/bin/sh\n' >"$root/usr/bin/apt-get" && chmod +x "$root/usr/bin/apt-get"
cp -a "$node"/bin/{node,npm} "$root/usr/local/bin/"
cp -a "$node"/lib/{*.so*,node_modules} "$root/usr/local/lib/"
cp -a "$python"/bin/python3* "$root/usr/bin/" && cp -a "$python/lib" "$root/usr/"
cp "$uv/bin/uv" "$root/uv"
cp "$support/probe-server.mjs" "$root/app/"
libc=$(dirname "$(ldd /bin/sh | awk '/libc\.so/ { print $3 }')")
cp -L --parents "$libc"/lib{c,m,dl,rt,pthread,util,resolv,gcc_s}.so.? /lib*/ld-linux*.so.? "$root"
tar -C "$root" -cf "$work/root.tar" . && rm -rf "$root"

export PATH=$PATH:/usr/sbin:/sbin
echo "{\"deprecated-key-path\": \"$work/key.json\"}" >"$work/daemon.json"
PATH=$cache/usr/bin:$cache/usr/sbin:$node/bin:$PATH \
  setpriv --pdeathsig KILL unshare --net --mount --pid --fork --kill-child --mount-proc sh -ec '
    mount -t tmpfs tmpfs /run
    "$4" ip link set lo up
    node "$3/image-registry.ts" "$1/root.tar" "$1/image" &
    dockerd --host "unix://$1/docker.sock" --data-root "$1/data" --config-file "$1/daemon.json" \
      --cgroup-parent "/$2" --exec-opt native.cgroupdriver=cgroupfs --init-path "$5" \
      --bridge none --iptables=false --ip-forward=false &
    wait' sh "$work" "$cgroup" "$support" \
  "$busybox" "$cache/usr/bin/tini-static" \
  >"$work/log" 2>&1 &
engine=$!

export SLUICE_TEST_DOCKER_HOST=unix://$work/docker.sock
docker() { "$cache/usr/bin/docker" --host "$SLUICE_TEST_DOCKER_HOST" "$@"; }
for _ in $(seq 300); do
  [ -s "$work/image" ] && docker version >/dev/null 2>&1 && break
  kill -0 "$engine" 2>/dev/null && sleep 0.2 || break
done
docker version >/dev/null || { cat "$work/log" && exit 1; }
base=$(docker import "$work/root.tar")
for name in $(awk '/^FROM/ { print $2 }' "$project/runner/Dockerfile"); do
  docker tag "$base" "$name"
done

SLUICE_TEST_IMAGE=$(cat "$work/image") "$@"
