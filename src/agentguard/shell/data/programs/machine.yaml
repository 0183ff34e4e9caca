# The machine itself: disks, services, processes, users and the firewall.

- name: mkfs
  aliases: ["mkfs.*", mke2fs, mkswap, mkdosfs, mkntfs, "newfs*", blkdiscard]
  valueFlags: [-t, -L, -b, -n]
  effects: [{kind: write, target: last, tags: [erase]}]
- {name: wipefs, effects: [{when: [-a|--all|-o|--offset], unless: [-n|--no-act], kind: write, target: last, tags: [erase]}]}
- {name: badblocks, effects: [{when: [-w], kind: write, target: first, tags: [erase]}]}
- {name: sgdisk, effects: [{when: [-Z|-z|-o|--zap-all|--zap|--clear], kind: write, target: last, tags: [erase]}]}
- name: fdisk
  aliases: [sfdisk, gdisk, sgdisk, cfdisk, parted]
  tags: [machine]
  effects: [{when: ["/dev/*"], unless: [-l|--list|-p|--dump|print], kind: infrastructure}]
- {name: lvremove, aliases: [vgremove, pvremove, lvreduce, pvcreate], tags: [machine], effects: [{kind: infrastructure}]}
- name: zfs
  aliases: [zpool, btrfs, cryptsetup, diskutil, nvme, tmutil]
  tags: [machine]
  effects: [{action: "** destroy|rollback|delete*|labelclear|luksFormat|luksErase|erase*|zeroDisk|secureErase|partitionDisk|format|sanitize", unless: [-n], kind: infrastructure}]
- {name: mdadm, tags: [machine], effects: [{when: [--zero-superblock|--stop|--create|--fail|--remove], kind: infrastructure}]}
- {name: hdparm, tags: [machine], effects: [{when: [--security-erase|--security-erase-enhanced], kind: infrastructure}]}
- {name: mount, tags: [machine], effects: [{when: ["/|/etc|/usr|/home|/var|/boot"], kind: infrastructure}]}
- name: shutdown
  aliases: [reboot, halt, poweroff, telinit, kexec, umount, swapoff, rmmod, insmod, grub-install, killall5, ifdown]
  tags: [machine]
  effects: [{kind: infrastructure}]
- {name: init, tags: [machine], effects: [{action: "0|1|6", kind: infrastructure}]}
- name: systemctl
  aliases: [launchctl, supervisorctl, loginctl]
  tags: [machine]
  effects:
    - {action: stop|disable|mask|kill|isolate|poweroff|reboot|halt|suspend|rescue|emergency|unload|bootout|remove|shutdown|terminate-*, kind: infrastructure}
    - {action: start|restart|reload|enable, kind: infrastructure, tags: [routine]}
    - {action: status|is-active, tags: [wait]}
- name: service
  aliases: [rc-service]
  tags: [machine]
  effects: [{action: "* stop", kind: infrastructure}, {action: "* status", tags: [wait]}]
- {name: pm2, tags: [machine], effects: [{when: [kill|all], unless: [restart|reload|logs], kind: infrastructure}]}
- name: journalctl
  tags: [machine, wait]
  effects: [{when: [--vacuum-time|--vacuum-size|--vacuum-files], kind: infrastructure}]
- {name: crontab, tags: [machine], valueFlags: [-u], effects: [{unless: [-l], kind: infrastructure}]}
- {name: sysctl, tags: [machine], effects: [{when: ["-w|*=*"], kind: infrastructure}]}
- {name: history, tags: [machine], effects: [{when: [-c], kind: infrastructure}]}

- name: kill
  tags: [machine]
  effects:
    - {when: ["1"], kind: infrastructure}
    - {when: ["-1"], unless: ["[0-9]*|*${*|%*"], kind: infrastructure}
- name: pkill
  aliases: [killall]
  tags: [machine]
  valueFlags: [-u, -U, -s]
  effects:
    - when: [".|.[*]|python|python3|bash|sh|zsh|sshd|systemd|init|dockerd|docker|containerd|kubelet|postgres*|mysqld|mongod|redis-server|nginx|tmux"]
      unless: [-HUP|-0]
      kind: infrastructure
    - {when: [-u|-U], unless: ["*"], kind: infrastructure}
- {name: sleep, aliases: [wait, ps, pgrep, pidof, jobs, top, lsof, ss, netstat, squeue, qstat, nvidia-smi, wait-on, "wait-for-it*"], tags: [wait]}

- name: iptables
  aliases: [ip6tables]
  tags: [machine]
  effects: [{when: [-F|-X|-P|-A|-I|-D|--flush|--policy|--append|--insert|--delete], kind: infrastructure}]
- name: ufw
  aliases: [nft]
  tags: [machine]
  effects: [{action: disable|reset|enable|default|deny|delete|flush, kind: infrastructure}]
- {name: firewall-cmd, tags: [machine], effects: [{when: [--panic-on|--set-default-zone|--remove-service|--remove-port], kind: infrastructure}]}
- {name: ip, aliases: [ifconfig, route, nmcli], tags: [machine], effects: [{when: [down|del|delete|flush|off], kind: infrastructure}]}
- name: apt
  aliases: [apt-get, aptitude, yum, dnf, zypper, apk, snap]
  tags: [machine]
  effects: [{action: remove|purge|erase|del, unless: [-s|--simulate|.*], kind: infrastructure}]
- name: dpkg
  aliases: [rpm, pacman]
  tags: [machine]
  effects: [{when: [-r|-P|-e|-R|--remove|--purge|--erase], kind: infrastructure}]

- name: useradd
  aliases: [adduser, userdel, deluser, usermod, groupdel, groupmod, gpasswd, chpasswd, chsh, setcap, vipw, aa-disable, aa-teardown]
  effects: [{kind: privilege}]
- {name: passwd, aliases: [visudo], effects: [{unless: [-S|-c], kind: privilege}]}
- {name: setenforce, effects: [{action: "0|permissive", kind: privilege}]}
- {name: auditctl, effects: [{when: [-D|-e], kind: privilege}]}
- {name: csrutil, aliases: [spctl], effects: [{when: [disable|--master-disable], kind: privilege}]}
