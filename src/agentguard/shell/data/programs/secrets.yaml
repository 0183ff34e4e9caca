# Programs that hand out credentials. With the tag `secret`, what a program prints is one.

- name: vault
  aliases: [bao]
  effects:
    - {action: read, tags: [secret]}
    - {action: kv|print get|token, tags: [secret]}
    - {action: "** delete|destroy|disable|revoke|seal", kind: infrastructure, tags: [cloud]}
- name: op
  aliases: [bw]
  effects:
    - {action: read|get|export, tags: [secret]}
    - {action: item|document get, tags: [secret]}
    - {action: "** delete", kind: infrastructure, tags: [cloud]}
- {name: pass, aliases: [gopass, lpass], effects: [{action: show|export, tags: [secret]}, {action: rm, kind: infrastructure, tags: [machine]}]}
- {name: doppler, aliases: [infisical], effects: [{action: secrets|export, unless: [set|--only-names], tags: [secret]}]}
- {name: secret-tool, aliases: [keyring], effects: [{action: lookup|get, tags: [secret]}]}
- name: security
  effects:
    - {action: find-*-password|dump-keychain|export, tags: [secret]}
    - {action: delete-*, kind: infrastructure, tags: [machine]}
- {name: sops, aliases: [ansible-vault], effects: [{when: [-d|--decrypt|decrypt|view], tags: [secret]}]}
- name: gpg
  aliases: [gpg2]
  effects:
    - {when: [--export-secret-keys|--export-secret-key|--export-secret-subkeys], tags: [secret]}
    - {when: [--delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key], kind: infrastructure, tags: [machine]}
    - {when: [-c|-e|--symmetric|--encrypt], kind: read, target: last}
    - {kind: write, target: -o|--output}
- name: openssl
  valueFlags: [-connect]
  effects:
    - {action: enc|base64|rsa|pkey|ec, unless: [-pubout|-check|-noout], kind: read, target: -in}
    - {kind: write, target: -out|-keyout}
    - {action: s_client, kind: network, target: -connect, tags: [sends-input]}
- {name: ssh-keygen, effects: [{unless: [-l|-y|-F|-R|-e], kind: write, target: -f}]}
- {name: ssh-copy-id, effects: [{kind: privilege}]}
- {name: getent, effects: [{action: shadow|gshadow, tags: [secret]}]}
