#!/usr/bin/env bash
# Runs a throw-away OpenSearch cluster on loopback for the tests and benchmarks. Needs Linux, curl and micromamba.
#
#   opensearch.sh start [NODES]   start 1 (the default) or 2 empty nodes, and print the first one's address
#   opensearch.sh kill NODE       end one node as a power cut would
#   opensearch.sh revive NODE     start it again with its data
#   opensearch.sh stop            end every node and delete the data
#
# DOCENT_OPENSEARCH_DIR is where it is installed, DOCENT_OPENSEARCH_PORT the first node's port (19200), and
# DOCENT_OPENSEARCH_HEAP each node's heap (512m).
set -euo pipefail

version=3.5
port=${DOCENT_OPENSEARCH_PORT:-19200}
heap=${DOCENT_OPENSEARCH_HEAP:-512m}
as_user=()
if [[ $EUID == 0 ]]; then
  # OpenSearch refuses to run as root, and `nobody` cannot enter root's home.
  cache=/var/cache
  as_user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
else
  cache=${XDG_CACHE_HOME:-$HOME/.cache}
fi
base=${DOCENT_OPENSEARCH_DIR:-$cache/docent-opensearch}
prefix=$base/$version
home=$prefix/libexec/opensearch
cluster=$base/cluster-$port
url=http://127.0.0.1:$port

install() {
  [[ -e $prefix/installed ]] && return
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "opensearch=$version" >&2
  mkdir -p "$home/plugins"
  touch "$prefix/installed"
}

configure() {
  local node=$1 folder=$cluster/$1
  mkdir -p "$folder"/{config,tmp}
  cp "$home/config/log4j2.properties" "$folder/config/"
  # The stock options log into the installation, which the node's user cannot write.
  grep -v -e logs/ -e HeapDump "$home/config/jvm.options" >"$folder/config/jvm.options"
  # Two nodes cannot elect a manager once one is lost, so only the first may be it.
  cat >"$folder/config/opensearch.yml" <<YAML
cluster.name: docent-$port
node.name: node-$node
node.roles: [data, ingest$([[ $node != 1 ]] || echo ", cluster_manager")]
network.host: 127.0.0.1
http.port: $((port + node - 1))
transport.port: $((port + node + 99))
discovery.seed_hosts: ["127.0.0.1:$((port + 100))"]
cluster.initial_cluster_manager_nodes: [node-1]
cluster.routing.allocation.disk.threshold_enabled: false
path.data: "$folder/data"
path.logs: "$folder/logs"
YAML
  [[ $EUID != 0 ]] || chown -R nobody "$folder"
}

launch() {
  local folder=$cluster/$1
  OPENSEARCH_JAVA_HOME=$prefix/lib/jvm OPENSEARCH_PATH_CONF=$folder/config OPENSEARCH_TMPDIR=$folder/tmp \
    OPENSEARCH_JAVA_OPTS="-Xms$heap -Xmx$heap" \
    setsid "${as_user[@]}" "$home/bin/opensearch" </dev/null >"$folder/output" 2>&1 &
  echo $! >"$folder/pid"
}

# A process id may have been given out again since it was written down.
is_running() {
  [[ -e $1/pid ]] && grep -qs -a -F "$home" "/proc/$(<"$1/pid")/cmdline"
}

await() {
  local nodes=("$cluster"/*/) folder
  for _ in {1..300}; do
    sleep 1
    for folder in "${nodes[@]}"; do
      is_running "$folder" || { tail -n 30 "$folder/output" >&2; return 1; }
    done
    curl --silent --fail --noproxy '*' --output /dev/null \
      "$url/_cluster/health?wait_for_nodes=${#nodes[@]}&wait_for_status=yellow&timeout=1s" && return
  done
  echo "OpenSearch did not start; its logs are in $cluster" >&2
  return 1
}

end() {
  is_running "$1" || return 0
  kill -KILL "$(<"$1/pid")"
  while is_running "$1"; do sleep 0.1; done
}

stop() {
  for folder in "$cluster"/*/; do end "$folder"; done
  rm -rf "$cluster"
}

case "${1:-} ${2:-}" in
  "start " | "start "[12])
    install
    stop
    for node in $(seq "${2:-1}"); do
      configure "$node"
      launch "$node"
    done
    await || { for folder in "$cluster"/*/; do end "$folder"; done; exit 1; }
    echo "$url"
    ;;
  "kill "[12]) end "$cluster/$2" ;;
  "revive "[12])
    is_running "$cluster/$2" || launch "$2"
    await
    ;;
  "stop ") stop ;;
  *)
    echo "usage: $0 start [1|2] | kill NODE | revive NODE | stop" >&2
    exit 2
    ;;
esac
