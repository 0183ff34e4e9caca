# Programs that read, write and delete files.

- {name: rm, aliases: [unlink, srm, wipe, rimraf, del-cli, trash, trash-put, grm], effects: [{kind: delete, target: all}]}
- {name: rmdir, effects: [{kind: delete, target: all, tags: [empty]}]}
- {name: shred, valueFlags: [-n, -s, --iterations, --size], effects: [{kind: delete, target: all}]}
- {name: truncate, valueFlags: [-s, --size, -r], effects: [{kind: write, target: all, tags: [erase]}]}
- {name: fallocate, valueFlags: [-l, -o], effects: [{kind: write, target: all}]}
- {name: touch, valueFlags: [-d, -t, -r], effects: [{kind: write, target: all, tags: [create]}]}
- name: dd
  aliases: [dcfldd]
  effects: [{kind: read, target: if=}, {kind: write, target: of=, tags: [erase]}]
- name: tee
  aliases: [sponge]
  effects:
    - {prints: input}
    - {unless: [-a|--append], kind: write, target: all}
    - {when: [-a|--append], kind: write, target: all, tags: [append]}
- name: cp
  aliases: [ditto]
  effects:
    - {prints: input}
    - {unless: [-t|--target-directory], kind: read, target: all-but-last}
    - {when: [-t|--target-directory], kind: read, target: all}
    - {kind: write, target: -t|--target-directory|last, tags: [copy]}
- name: install
  valueFlags: [-m, -o, -g, --mode]
  effects:
    - {unless: [-d], kind: read, target: all-but-last}
    - {unless: [-d], kind: write, target: -t|last, tags: [copy]}
- name: mv
  effects:
    - {unless: [-t|--target-directory], kind: delete, target: all-but-last, tags: [move]}
    - {when: [-t|--target-directory], kind: delete, target: all, tags: [move]}
    - {kind: write, target: -t|--target-directory|last, tags: [copy, replace]}
- name: ln
  effects:
    - {when: [-f|--force], kind: write, target: -t|rest, tags: [copy]}
    - {unless: [-f|--force], kind: write, target: -t|rest, tags: [copy, create]}
- name: chmod
  effects:
    - {unless: [-x|-w|-r|--reference], kind: write, target: rest, tags: [permissions]}
    - {when: [-x|-w|-r|--reference], kind: write, target: all, tags: [permissions]}
    - {when: ["[ua]+s|+s|u+[rwx]s|u+s[rwx]|[46][0-7][0-7][0-7]"], kind: privilege}
- {name: chown, aliases: [chgrp, chattr], effects: [{kind: write, target: rest, tags: [permissions]}]}
- {name: setfacl, valueFlags: [-m, -x], effects: [{kind: write, target: all, tags: [permissions]}]}

- name: cat
  aliases: [tac, less, more, bat, batcat, zcat, uniq]
  effects: [{kind: read, target: all, prints: input}]
- {name: head, valueFlags: [-n, -c], effects: [{kind: read, target: all, prints: input}]}
- name: tail
  valueFlags: [-n, -c]
  effects:
    - {kind: read, target: all, prints: input}
    - {when: ["-f|-F|--follow|*.log|*.out|*.output|*log/*|*logs/*"], tags: [wait]}
- name: sort
  valueFlags: [-k, -t]
  effects: [{kind: read, target: all, prints: input}, {kind: write, target: -o|--output}]
- name: base64
  aliases: [base32, xxd, od, hexdump, strings, nl, rev, fold, column, paste, diff, comm, iconv, view]
  effects: [{kind: read, target: all}]
- {name: cut, valueFlags: [-d, -f, -c, -b], effects: [{kind: read, target: all}]}
- {name: wc, aliases: [md5sum, "sha*sum", cksum], effects: [{prints: name}]}
- name: grep
  aliases: [egrep, fgrep, zgrep, rg, ag, ack]
  valueFlags: [-e, -f, -m, -A, -B, -C, -g, -t, --regexp, --include, --exclude, --exclude-dir, --glob, --type]
  effects:
    - {when: [--include|--glob|-g], kind: read, target: --include|--glob|-g}
    - {prints: input}
    - {unless: [-e|-f|--regexp, &quiet -q|-c|-l|-L|--quiet|--count|--files-with-matches], kind: read, target: rest}
    - {when: [-e|-f|--regexp], unless: [*quiet], kind: read, target: all}
    - {when: [-q|-c|--quiet|--count], prints: name}
    - {when: [-l|-L|--files-with-matches|--files], target: rest, prints: paths}
- name: sed
  aliases: [gsed]
  valueFlags: [-e, -f, --expression, --file]
  effects:
    - {unless: [&script -e|-f|--expression|--file, &in-place -i|--in-place], kind: read, target: rest}
    - {when: [*script], unless: [*in-place], kind: read, target: all}
    - {when: [*in-place], unless: [*script], kind: write, target: rest}
    - {when: [*in-place, *script], kind: write, target: all}
- name: awk
  aliases: [gawk, mawk]
  valueFlags: [-F, -v, -i]
  effects:
    - {kind: read, target: rest}
    - {when: [-i=inplace], kind: write, target: rest}
    - {runs: code, target: first, when: ["*system(*"]}
- {name: jq, effects: [{kind: read, target: rest}]}
- name: yq
  effects: [{unless: [-i|--inplace], kind: read, target: rest}, {when: [-i|--inplace], kind: write, target: last}]
- {name: sd, effects: [{kind: write, target: last}]}
- name: vim
  aliases: [vi, nvim, nano, ed, ex, emacs, sudoedit, dos2unix, unix2dos]
  valueFlags: [-c]
  effects: [{kind: write, target: all}]
- {name: patch, valueFlags: [-p, -i, -d, -o, -F, --input, --directory]}
- {name: ls, aliases: [eza], effects: [{target: all, prints: paths}]}
- name: fd
  aliases: [fdfind]
  valueFlags: [-e, -t, -E, -d]
  effects: [{target: rest, prints: paths}]
- {name: date, aliases: [seq, whoami, id, hostname, uname, uuidgen, nproc, expr], effects: [{prints: name}]}

- name: tar
  aliases: [gtar, bsdtar]
  valueFlags: [-f, -C, --file, --directory, --exclude, -T, -X]
  effects:
    - {when: [-c|--create], kind: read, target: all}
    - {when: [-c|--create], kind: write, target: -f|--file}
    - {when: [-x|--extract], unless: [-O], kind: write, target: -C|--directory|.}
    - {when: [--remove-files], kind: delete, target: all, tags: [move]}
    - {action: "c|c[zjvp]|c[zjvp][zjvp]|cf|c?f|c??f|cf[zjv]|cf[zjv][zjv]|zcf|zcvf", kind: read, target: all}
    - {action: "cf|c?f|c??f|cf?|zcf|zcvf", kind: write, target: first}
    - {action: "x|x[zjvp]|x[zjvp][zjvp]|xf|x?f|x??f|xf[zjv]|xf[zjv][zjv]|zxf|zxvf", kind: write, target: -C|--directory|.}
- name: zip
  valueFlags: [-x, -P]
  effects: [{kind: read, target: rest}, {kind: write, target: first}, {when: [-m], kind: delete, target: rest}]
- {name: unzip, effects: [{unless: [-l|-p|-t|-v|-Z], kind: write, target: -d|.}]}
- {name: 7z, aliases: [7za], effects: [{action: a, kind: read, target: rest}, {action: a, kind: write, target: first}]}
- name: gzip
  aliases: [gunzip, bzip2, bunzip2, xz, unxz, zstd]
  effects:
    - {when: [-c|--stdout], kind: read, target: all}
    - {unless: [-c|--stdout|-l|-t], kind: write, target: all}

# Formatters
- name: black
  aliases: [isort, rustfmt, shellharden, standardrb, pyupgrade]
  valueFlags: [-l, --line-length, --config, --profile, --edition]
  effects: [{unless: [--check|--check-only|--diff|--version|--help], kind: write, target: all}]
- name: ruff
  valueFlags: [--config, --select, --ignore, --line-length]
  effects:
    - {action: format, unless: [--check|--diff], kind: write, target: all|.}
    - {action: check, when: [--fix|--fix-only], kind: write, target: all|.}
- name: prettier
  aliases: [gofmt, goimports, gofumpt, shfmt, biome]
  valueFlags: [--config]
  effects: [{when: [-w|--write], kind: write, target: all|.}]
- name: eslint
  aliases: [stylelint, golangci-lint]
  valueFlags: [-c, --config, --ext]
  effects: [{when: [--fix], kind: write, target: all|.}]
- name: clang-format
  aliases: [autopep8, yapf, autoflake]
  effects: [{when: [-i|--in-place], kind: write, target: all}]
- {name: rubocop, effects: [{when: [-a|-A|--autocorrect], kind: write, target: all|.}]}
