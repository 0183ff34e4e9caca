#!/usr/bin/env bash
# A real single-node Kubernetes cluster (kubelet, containerd, CNI, kube-proxy, CoreDNS) without Docker
# or an image registry. Needs root, Debian 12 and cgroup v1/hybrid. The cluster lives in its own net,
# mount, pid, uts, ipc and cgroup namespaces, and has no link to the machine's network.
#
#   cluster.sh fetch       install what is missing, and print the programs' folders
#   cluster.sh up          fetch, and start a fresh cluster
#   cluster.sh running     exit 0 if it is up
#   cluster.sh exec CMD..  run CMD in the cluster's network, with KUBECONFIG and PATH set
#   cluster.sh load TAR..  import image archives
#   cluster.sh down        stop it and delete its state (the logs are kept)
set -euo pipefail

SELF=$(readlink -f "${BASH_SOURCE[0]}")
source "$(dirname "$SELF")/common.sh"
STATE=$CLUSTER_HOME/state LOGS=$CLUSTER_HOME/logs
PKI=$STATE/pki SOCK=$STATE/containerd.sock
NODE=node1 NODE_IP=10.244.0.1 POD_CIDR=10.244.0.0/24 SVC_CIDR=10.96.0.0/16 API_SVC_IP=10.96.0.1
PAUSE=localhost/pause:1
LAZY_GC=GOGC=400 # for Go's programs: memory is cheaper here than CPU
ISSUER=https://$NODE_IP:5556 # the console's tests start an OpenID provider there

# Prints the pid of the cluster's init. The start time guards against a recycled pid.
init_pid() {
    local pid start
    [[ -f $STATE/init.pid ]] && read -r pid start <"$STATE/init.pid" || return 1
    [[ $(awk '$3 != "Z" {print $22}' "/proc/$pid/stat" 2>/dev/null) == "$start" ]] && echo "$pid"
}

run_in() {
    local pid
    pid=$(init_pid) || die "the cluster is not up"
    env --unset={http,https,all}_proxy --unset={HTTP,HTTPS,ALL}_PROXY PATH="$(<"$STATE/tools"):$PATH" $LAZY_GC \
        KUBECONFIG="$STATE/admin.conf" AGENTGUARD_TEST_KUBECONFIG="$STATE/admin.conf" \
        AGENTGUARD_TEST_ISSUER=$ISSUER AGENTGUARD_TEST_PKI="$PKI" \
        KUBECACHEDIR="$STATE/kubecache" CONTAINERD_ADDRESS="$SOCK" CONTAINERD_NAMESPACE=k8s.io \
        nsenter -t "$pid" -n -- "$@"
}

wait_for() { # what command...
    local what=$1 end=$((SECONDS + 180)); shift
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < end)) || die "timed out waiting for $what; see $LOGS"
        sleep 0.25
    done
}

cert() { # name subject [SANs]
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj "$2" \
        -CA "$PKI/ca.crt" -CAkey "$PKI/ca.key" -keyout "$PKI/$1.key" -out "$PKI/$1.crt" \
        -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth \
        ${3:+-addext "subjectAltName=$3"} 2>/dev/null
}

kubeconfig() { # name subject [SANs]
    cert "$@"
    cat >"$STATE/$1.conf" <<E
apiVersion: v1
kind: Config
current-context: local
clusters: [{name: local, cluster: {server: "https://127.0.0.1:6443", certificate-authority: $PKI/ca.crt}}]
users: [{name: $1, user: {client-certificate: $PKI/$1.crt, client-key: $PKI/$1.key}}]
contexts: [{name: local, context: {cluster: local, user: $1, namespace: default}}]
E
}

configure() {
    mkdir -p "$PKI" "$STATE"/{cni,var-lib,fake-sysctl,pause}
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=test-ca \
        -addext keyUsage=critical,keyCertSign,digitalSignature \
        -keyout "$PKI/ca.key" -out "$PKI/ca.crt" 2>/dev/null
    openssl ecparam -name prime256v1 -genkey -noout -out "$PKI/sa.key"
    cert apiserver /CN=kube-apiserver \
        "IP:127.0.0.1,IP:$NODE_IP,IP:$API_SVC_IP$(printf ',DNS:kubernetes%s' '' .default{,.svc,.svc.cluster.local})"
    cert issuer /CN=issuer "IP:$NODE_IP,DNS:localhost"
    kubeconfig admin /O=system:masters/CN=admin
    kubeconfig kcm /CN=system:kube-controller-manager
    kubeconfig scheduler /CN=system:kube-scheduler
    kubeconfig proxy /CN=system:kube-proxy
    kubeconfig kubelet "/O=system:nodes/CN=system:node:$NODE" "IP:$NODE_IP,DNS:$NODE"

    cat >"$STATE/containerd.toml" <<E
version = 2
root = "$STATE/containerd"
state = "/run/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs", "io.containerd.snapshotter.v1.devmapper", "io.containerd.snapshotter.v1.zfs"]
[grpc]
  address = "$SOCK"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$PAUSE"
  restrict_oom_score_adj = true
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
  conf_dir = "$STATE/cni"
E
    cat >"$STATE/cni/10-bridge.conflist" <<E
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "hairpinMode": true, "ipMasq": false,
  "ipam": {"type": "host-local", "ranges": [[{"subnet": "$POD_CIDR", "gateway": "$NODE_IP"}]]}}]}
E
    cat >"$STATE/kubelet.yaml" <<E
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$SOCK
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
protectKernelDefaults: true
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
clusterDomain: cluster.local
clusterDNS: [$NODE_IP]
resolvConf: ""
tlsCertFile: $PKI/kubelet.crt
tlsPrivateKeyFile: $PKI/kubelet.key
authentication: {x509: {clientCAFile: $PKI/ca.crt}}
E
    cat >"$STATE/proxy.yaml" <<E
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: $STATE/proxy.conf}
mode: iptables
clusterCIDR: $POD_CIDR
oomScoreAdj: 0
conntrack: {maxPerCore: 0, min: 0}
E
    cat >"$STATE/Corefile" <<E
.:53 {
    bind $NODE_IP
    errors
    ready 127.0.0.1:8181
    kubernetes cluster.local in-addr.arpa {
        kubeconfig $STATE/admin.conf local
    }
}
E
    # The pause image: Debian's static catatonit, in a hand-made docker-archive.
    ( cd "$STATE/pause"
      tar -C /usr/bin -chf layer.tar catatonit
      printf '{"architecture":"%s","os":"linux","config":{"User":"65535:65535","Entrypoint":["/catatonit","-P"]},
        "rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
        "$(dpkg --print-architecture)" "$(sha256sum layer.tar | cut -d' ' -f1)" >config.json
      echo "[{\"Config\":\"config.json\",\"RepoTags\":[\"$PAUSE\"],\"Layers\":[\"layer.tar\"]}]" >manifest.json
      tar -cf ../pause.tar manifest.json config.json layer.tar )
}

# Joins a new child of the caller's own cgroups, so the caller's limits still apply, then unshares.
_enter() {
    local id ctl path dir f
    while IFS=: read -r id ctl path; do
        dir=/sys/fs/cgroup/${ctl#name=}; [[ $id == 0 ]] && dir=/sys/fs/cgroup/unified
        [[ -d $dir ]] || continue
        dir=$dir${path%/}/testcluster-$$
        mkdir "$dir"; echo "$dir" >>"$STATE/cgroups"
        if [[ $ctl == cpuset ]]; then
            for f in cpuset.cpus cpuset.mems; do cat "$dir/../$f" >"$dir/$f"; done
        fi
        echo $$ >"$dir/cgroup.procs"
    done <<<"$(cat /proc/$$/cgroup)"
    exec unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child "$SELF" _init
}

# Pid 1 of the new namespaces. When it ends, the kernel ends every process in them.
_init() {
    [[ $$ == 1 ]] || die "_init is internal"
    local stat id ctl kv
    read -ra stat </proc/self/stat   # still the outer /proc, so this is the outer pid
    echo "${stat[0]} ${stat[21]}" >"$STATE/init.pid"
    mount -t proc proc /proc
    umount -l /sys; mount -t sysfs -o ro sysfs /sys
    mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
    while IFS=: read -r id ctl _; do
        if [[ $id == 0 ]]; then mount --mkdir -t cgroup2 cgroup2 /sys/fs/cgroup/unified
        elif [[ $ctl == name=* ]]; then mount --mkdir -t cgroup -o "none,$ctl" cgroup "/sys/fs/cgroup/${ctl#name=}"
        else mount --mkdir -t cgroup -o "$ctl" cgroup "/sys/fs/cgroup/$ctl"; fi
    done </proc/1/cgroup
    # kubelet insists on these machine-wide sysctls: show it plain files instead of changing them.
    for kv in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
              kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
        id=${kv%=*}; echo "${kv#*=}" >"$STATE/fake-sysctl/${id##*/}"
        mount --bind "$STATE/fake-sysctl/${id##*/}" "/proc/sys/$id"
    done
    echo "nameserver 127.0.0.1" >"$STATE/resolv.conf"; mount --bind "$STATE/resolv.conf" /etc/resolv.conf
    mount -t tmpfs tmpfs /run
    mount --bind "$STATE/var-lib" /var/lib
    mount -t tmpfs tmpfs /var/log
    mount --make-rshared /   # new peer groups: unshare has already cut the tie to the machine's mounts
    hostname $NODE
    ip link set lo up
    ip link add cni0 address 02:00:00:00:00:01 type bridge
    ip addr add "$NODE_IP/${POD_CIDR#*/}" dev cni0
    ip link set cni0 up
    ip route add $SVC_CIDR dev cni0   # on purpose there is no default route
    sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1 \
        net.ipv4.conf.{all,cni0}.send_redirects=0   # all of these are per namespace
    touch "$STATE/ready"
    exec catatonit -P
}

daemon() { # command...
    local pid dir
    pid=$(init_pid) || die "the cluster's init has died; see $LOGS"
    (   # nsenter joins the cgroup namespace but not the cgroups
        while read -r dir; do echo $BASHPID >"$dir/cgroup.procs"; done <"$STATE/cgroups"
        exec nsenter -t "$pid" -a -- env -i PATH="$(<"$STATE/tools"):/usr/sbin:/usr/bin" $LAZY_GC setsid -f "$@"
    ) </dev/null >"$LOGS/$1.log" 2>&1
}

# Nothing provisions volumes here, so the default storage class has a few that are ready made.
volumes() {
    local number
    run_in kubectl create -f - >/dev/null <<E
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: kubernetes.io/no-provisioner
E
    for number in {1..8}; do
        mkdir -p "$STATE/volumes/$number"
        cat <<E
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local-$number}
spec:
  storageClassName: local
  capacity: {storage: 100Gi}
  accessModes: [ReadWriteOnce]
  local: {path: $STATE/volumes/$number}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}
E
    done | run_in kubectl create -f - >/dev/null
}

running() { init_pid >/dev/null; }
load() { local t; for t; do run_in ctr images import "$t" >/dev/null; done; }
node_ready() { [[ $(run_in kubectl get node $NODE -o \
    'jsonpath={.status.conditions[?(@.type=="Ready")].status}{.spec.taints}') == True ]]; }

fetch() {
    local tools
    need_packages containerd runc containernetworking-plugins iptables nftables conntrack catatonit \
        iproute2 openssl curl procps
    tools=$("$(dirname "$SELF")/../../.venv/bin/python" "$(dirname "$SELF")/tools.py" clients node monitoring)
    tools+=:$(promtool_folder)
    echo "$tools"
}

up() {
    [[ -d /sys/fs/cgroup/memory ]] || die "the test cluster needs cgroup v1. With Docker, use make kind-up."
    ! running || die "a cluster is up already in $CLUSTER_HOME. Stop it with: $0 down"
    local tools
    tools=$("$SELF" fetch)
    down
    rm -rf "$LOGS"; mkdir -p "$LOGS"; mkdir -m 700 "$STATE"
    trap down EXIT
    echo "$tools" >"$STATE/tools"
    configure
    setsid -f "$SELF" _enter </dev/null >"$LOGS/init.log" 2>&1
    wait_for namespaces test -e "$STATE/ready"

    daemon etcd --data-dir /run/etcd --logger zap --listen-client-urls http://127.0.0.1:2379 \
        --advertise-client-urls http://127.0.0.1:2379 --listen-peer-urls http://127.0.0.1:2380
    daemon containerd --config "$STATE/containerd.toml"
    daemon kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address $NODE_IP \
        --service-cluster-ip-range $SVC_CIDR --authorization-mode Node,RBAC \
        --enable-admission-plugins NodeRestriction,OwnerReferencesPermissionEnforcement \
        --client-ca-file "$PKI/ca.crt" \
        --oidc-issuer-url $ISSUER --oidc-ca-file "$PKI/ca.crt" --oidc-client-id agentguard-console \
        --oidc-username-claim email --oidc-groups-claim groups --oidc-groups-prefix oidc: \
        --tls-cert-file "$PKI/apiserver.crt" --tls-private-key-file "$PKI/apiserver.key" \
        --service-account-issuer https://kubernetes.default.svc.cluster.local \
        --service-account-key-file "$PKI/sa.key" --service-account-signing-key-file "$PKI/sa.key" \
        --kubelet-client-certificate "$PKI/admin.crt" --kubelet-client-key "$PKI/admin.key" \
        --kubelet-certificate-authority "$PKI/ca.crt" --kubelet-preferred-address-types InternalIP
    wait_for containerd test -S "$SOCK"
    load "$STATE/pause.tar"
    wait_for kube-apiserver run_in kubectl get --raw /readyz

    daemon kube-controller-manager --kubeconfig "$STATE/kcm.conf" --leader-elect=false --secure-port 0 \
        --use-service-account-credentials --service-account-private-key-file "$PKI/sa.key" \
        --root-ca-file "$PKI/ca.crt" --flex-volume-plugin-dir /run/flexvolume \
        --cluster-signing-cert-file "$PKI/ca.crt" --cluster-signing-key-file "$PKI/ca.key" \
        --kube-api-qps 200 --kube-api-burst 300
    daemon kube-scheduler --kubeconfig "$STATE/scheduler.conf" --leader-elect=false --secure-port 0
    daemon kubelet --config "$STATE/kubelet.yaml" --kubeconfig "$STATE/kubelet.conf" \
        --housekeeping-interval 5m --node-ip $NODE_IP --volume-plugin-dir /run/flexvolume
    daemon coredns -conf "$STATE/Corefile"
    # There is no registry, so refuse any pod that could make kubelet try a pull.
    run_in kubectl apply -f - >/dev/null <<E
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: never-pull}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, pods/ephemeralcontainers]}
  validations:
    - message: "this test cluster has no registry: set imagePullPolicy to Never"
      expression: >-
        object.spec.containers.all(c, c.imagePullPolicy == 'Never') &&
        object.spec.?initContainers.orValue([]).all(c, c.imagePullPolicy == 'Never') &&
        object.spec.?ephemeralContainers.orValue([]).all(c, c.imagePullPolicy == 'Never')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: never-pull}
spec: {policyName: never-pull, validationActions: [Deny]}
E
    wait_for "the node to register" run_in kubectl get node $NODE
    daemon kube-proxy --config "$STATE/proxy.yaml"
    wait_for kube-controller-manager run_in kubectl get serviceaccount/default configmap/kube-root-ca.crt
    wait_for "the node" node_ready
    wait_for kube-proxy run_in kubectl --server https://$API_SVC_IP --request-timeout 1s get --raw /readyz
    wait_for coredns run_in curl -fsS http://127.0.0.1:8181/ready
    volumes
    say "the cluster is up in $CLUSTER_HOME"
    trap - EXIT
}

down() {
    local pid dir
    if pid=$(init_pid); then
        kill -KILL "$pid"
        wait_for "the cluster to end" test ! -e "/proc/$pid/ns/pid"
    fi
    if [[ -f $STATE/cgroups ]]; then
        while read -r dir; do
            [[ ! -d $dir ]] || wait_for "cgroup $dir to empty" find "$dir" -depth -type d -delete
        done <"$STATE/cgroups"
    fi
    rm -rf --one-file-system "$STATE"
}

case ${1:-} in
    fetch|up|running|down|_enter|_init) "$1" ;;
    load) shift; load "$@" ;;
    exec) shift; (($#)) || die "exec needs a command"; run_in "$@" ;;
    *) sed -n '2,11s/^# \?//p' "$SELF" >&2; exit 2 ;;
esac
