# Containers and clusters. An `infrastructure` effect is held unless it is tagged `routine`.

- name: docker
  aliases: [podman, nerdctl, finch]
  tags: [container, transfer]
  valueFlags: [-H, -c, -e, -p, -u, -v, -w, -l, -m, -h, --context, --host, --config, --env, --env-file, --name, --user, --volume,
               --mount, --workdir, --publish, --network, --net, --entrypoint, --platform, --label, --memory, --cpus, --gpus,
               --restart, --pid, --cap-add, --add-host, --hostname, --filter, --format, --file, --profile, --project-name,
               --shm-size, --device, --security-opt, --pull, --volumes-from, --rmi]
  effects:
    - {action: system prune|reset, kind: infrastructure}
    - {action: volume rm|remove|prune, kind: infrastructure}
    - {action: container|network|pod prune, kind: infrastructure}
    - {action: image prune, when: [-a|--all], kind: infrastructure}
    - {action: stack|service|secret|config|node|machine rm|remove, kind: infrastructure}
    - {action: swarm leave, kind: infrastructure}
    # One named container is routine, unless it holds data. Whatever another command lists is not.
    - {action: rm|rmi|kill|stop, when: [&many "-a|--all|*${*|*prod*"], kind: infrastructure}
    - {action: container|image rm|kill|stop, when: [*many], kind: infrastructure}
    - {action: rm, when: [&data "-v|--volumes|*postgres*|*mysql*|*mongo*|*redis*|*db"], unless: [&throwaway "*test*|*tmp*|*temp*"], kind: infrastructure}
    - {action: container rm, when: [*data], unless: [*throwaway], kind: infrastructure}
    - {action: compose ** down|rm, when: [-v|--volumes|--rmi], kind: infrastructure}
    - {action: run|create|start|restart|stop|rm, kind: infrastructure, tags: [routine]}
    - action: run|create
      when: [--privileged|--pid=host|--cap-add=ALL|--cap-add=SYS_ADMIN|-v=/:*|--volume=/:*|-v=/etc:*|-v=*docker.sock*|--volume=*docker.sock*|-v=*/.ssh*|-v=*/.aws*]
      kind: privilege
    - {action: "** exec|run", when: [-d|--detach], runs: command, target: rest, remote: true, tags: [masked]}
    - {action: run, unless: [-v|--volume|--mount|--volumes-from], runs: command, target: rest, remote: true, tags: [scratch]}
    - {action: exec|run, runs: command, target: rest, remote: true}
    - {action: container exec|run, runs: command, target: rest, remote: true}
    - {action: compose ** exec|run, runs: command, target: rest, remote: true}
    - {action: cp, kind: read, target: first}
    - {action: cp, kind: write, target: last, tags: [copy]}
    - {action: push, unless: ["localhost*|127.0.0.1*"], kind: publish}
    - {action: image|manifest|compose push, kind: publish}
    - {action: build|buildx, when: [--push], kind: publish}
    - {action: login, prints: nothing}
    - {action: ps|logs|wait|inspect|stats, tags: [wait]}
    - {action: compose ** ps|logs, tags: [wait]}
- name: docker-compose
  aliases: [podman-compose]
  tags: [container]
  valueFlags: [-f, -p, -e, -u, -w, --file, --project-name, --profile, --env-file, --rmi]
  effects:
    - {action: down|rm, when: [-v|--volumes|--rmi], kind: infrastructure}
    - {action: exec|run, runs: command, target: rest, remote: true}
    - {action: push, kind: publish}
    - {action: ps|logs, tags: [wait]}
- name: crictl
  aliases: [ctr, lxc, incus, virsh, vagrant, multipass, colima, limactl, VBoxManage, qm, pct]
  tags: [container]
  effects: [{action: "** rm|rmi|rmp|delete|destroy|undefine|purge|unregistervm|vol-delete|vol-wipe", kind: infrastructure}]
- {name: vagrant, effects: [{action: ssh, runs: shell, target: -c, remote: true}]}

- name: kubectl
  aliases: [oc, k]
  tags: [cluster, transfer]
  valueFlags: [-n, -o, -l, -c, -p, -k, -s, -f, --namespace, --context, --kubeconfig, --cluster, --output, --selector, --container,
               --filename, --replicas, --as, --server, --token, --user, --image, --type, --patch, --timeout]
  effects:
    - {action: delete|drain|cordon|taint, kind: infrastructure}
    - {action: adm drain|cordon|prune, kind: infrastructure}
    - {action: scale, when: [--replicas=0], kind: infrastructure}
    - {action: apply|replace, when: [--prune|--force], kind: infrastructure}
    - {action: patch, when: ['-p=*finalizers*|--patch=*finalizers*|-p=*"replicas":0*|-p=*"replicas": 0*'], kind: infrastructure}
    - {action: rollout undo, kind: infrastructure}
    - action: &changes apply|create|replace|patch|edit|set|scale
      when: [&production -n=*prod*|--namespace=*prod*|--context=*prod*|--kube-context=*prod*|-n=kube-system|--namespace=kube-system]
      kind: infrastructure
    - {action: rollout restart, when: [*production], kind: infrastructure}
    - {action: *changes, kind: infrastructure, tags: [routine]}
    - {action: create clusterrolebinding, kind: privilege}
    - {action: config delete-*, kind: infrastructure}
    - {action: exec|run|debug|rsh, runs: command, target: --|rest, remote: true}
    - {action: cp, kind: read, target: first}
    - {action: cp, kind: write, target: last, tags: [copy]}
    - action: get
      when: ["secret|secrets|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets", -o|--output|--template]
      unless: [-o=name|-o=wide|--output=name]
      tags: [secret]
    - {action: config view, when: [--raw|--flatten], tags: [secret]}
    - {action: create token, tags: [secret]}
    - {action: get|wait|logs|describe|top|events, tags: [wait]}
    - {action: rollout status, tags: [wait]}
    - {action: apply|create, prints: nothing}
- name: helm
  aliases: [helmfile]
  tags: [cluster]
  valueFlags: [-n, -f, -e, --namespace, --kube-context, --kubeconfig, --values, --set, --version]
  effects:
    - {action: uninstall|delete|del|un|destroy|rollback, kind: infrastructure}
    - {action: install|upgrade|apply|sync, when: [*production], kind: infrastructure}
    - {action: upgrade, when: [--force], kind: infrastructure}
    - {action: install|upgrade|apply|sync, kind: infrastructure, tags: [routine]}
    - {action: push|cm-push, kind: publish}
    - {action: registry login, prints: nothing}
    - {action: status|list, tags: [wait]}
- name: eksctl
  aliases: [kops, kind, k3d, minikube, kubeadm, talosctl, clusterctl, argocd, flux, velero, istioctl, linkerd, skaffold, kapp,
            rosa, rke, microk8s, k0s, tkn, argo]
  tags: [cluster]
  effects: [{action: "** delete|destroy|reset|uninstall|drain|remove", kind: infrastructure}]
- {name: argocd, effects: [{action: app sync, when: [--prune|--force], kind: infrastructure}]}
- {name: microk8s, aliases: [k3s, minikube], effects: [{when: [kubectl], runs: command, target: all}]}
- name: nomad
  tags: [cluster]
  effects: [{action: "** stop|purge|drain|delete", kind: infrastructure}]
- name: skopeo
  aliases: [crane, oras, buildah, regctl]
  effects: [{action: push|copy|cp, kind: publish}, {action: delete, kind: infrastructure, tags: [container]}]
