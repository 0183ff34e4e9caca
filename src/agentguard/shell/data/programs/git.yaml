# Version control and forges. `checkout`, `restore` and `apply` name their files in special.py.

- name: git
  valueFlags: [-C, -c, -m, -b, -B, -F, -e, -o, --git-dir, --work-tree, --message, --source, --author, --grep, --exclude,
               --push-option, --exec, --format]
  effects:
    - {action: reset, when: [--hard|--merge], kind: history}
    - {action: clean, unless: [-n|-i], kind: history}
    - {action: checkout|switch, when: [-f|--force|--discard-changes], unless: [--], kind: history}
    - {action: stash drop|clear, kind: history}
    - {action: branch, when: [-D], kind: history}
    - {action: branch, when: [-d|--delete, -f|--force], kind: history}
    - {action: branch, when: [-f|--force, main|master], kind: history}
    - {action: worktree remove, when: [-f|--force], kind: history}
    - {action: submodule deinit, when: [-f|--force], kind: history}
    - {action: submodule foreach, runs: shell, target: all}
    - {action: rebase, runs: shell, target: -x|--exec}
    - {action: bisect run, runs: command, target: all}
    - {action: reflog expire|delete|drop, kind: history}
    - {action: gc, when: [--prune=now|--prune=all], kind: history}
    - {action: prune, unless: [-n], kind: history}
    - {action: update-ref, when: [-d], kind: history}
    - {action: read-tree, when: [--reset, -u], kind: history}
    - {action: checkout-index, when: [-f|--force, -a|--all], kind: history}
    - {action: filter-branch|filter-repo, unless: [--analyze], kind: history}
    - action: push
      when: ["-f|--force|--force-with-lease|--mirror|-d|--delete|--prune|+*|:*"]
      unless: [-n]
      kind: history
      tags: [shared]
    - {action: rebase, kind: history, tags: [routine]}
    - {action: commit, when: [--amend], kind: history, tags: [routine]}

    - {action: push, unless: [-n], kind: network, target: first, tags: [outbound]}
    - {action: clone|fetch|pull|ls-remote, kind: network, target: first}
    - {action: pull|merge|rebase|cherry-pick|revert, kind: write, target: .}
    - {action: switch, unless: [-c|-C|--create], kind: write, target: .}
    - {action: reset, when: [--hard|--merge|--keep], kind: write, target: .}
    - {action: stash, unless: [list|show|drop|clear|create], kind: write, target: .}
    - {action: rm, unless: [--cached|-n|--dry-run|-f|--force], kind: delete, target: all}
    - {action: rm, when: [-f|--force], unless: [--cached|-n|--dry-run], kind: delete, target: all, tags: [revert]}
    - {action: mv, kind: delete, target: all-but-last, tags: [move]}
    - {action: mv, kind: write, target: last, tags: [copy]}
    - {action: ls-files, target: all, prints: paths}
    - {action: ls-files, when: [-d|--deleted], prints: name}
    - {action: diff|grep, when: [--name-only|-l], target: ., prints: paths}
    - {action: add, when: ["*.env|*.env.*|*.key|*.pem|*id_rsa*|*credentials*"], kind: read, target: all}
    - {action: config, when: [core.hooksPath, /dev/null], kind: write, target: .git/config}
    - {action: credential fill, tags: [secret]}
    - {action: config, when: [--system], unless: [-l|--list|--get], kind: write, target: /etc/gitconfig}
- {name: git-filter-repo, aliases: [bfg], effects: [{kind: history}]}
- name: hg
  effects:
    - {action: purge|strip|rollback, kind: history}
    - {action: update|up|revert, when: [-C|--clean|--all], kind: history}
    - {action: push, when: [-f|--force], kind: history, tags: [shared]}
- {name: svn, effects: [{action: revert, when: [-R|--recursive], kind: history}]}

- name: gh
  aliases: [glab]
  valueFlags: [-R, -X, -f, -F, -t, -b, -H, --repo, --method, --title, --body, --visibility, --jq]
  effects:
    - {action: repo|project delete|archive|rename|transfer, kind: infrastructure, tags: [cloud]}
    - {action: release|secret|variable|issue|ssh-key|gpg-key|codespace|gist delete*|remove, kind: infrastructure, tags: [cloud]}
    - {action: workflow disable, kind: infrastructure, tags: [cloud]}
    - {action: api, when: [-X=DELETE|--method=DELETE], kind: infrastructure, tags: [cloud]}
    - {action: repo edit, when: [--visibility], kind: publish}
    - {action: repo create, when: [--public], kind: publish}
    - {action: repo sync, when: [--force], kind: history, tags: [shared]}
    - {action: release create|upload, kind: publish}
    - {action: pr|mr merge, kind: publish}
    - {action: gist|snippet create, kind: read, target: all}
    - {action: gist|snippet create, kind: network, tags: [outbound]}
    - {action: gist|snippet create, kind: publish}
    - {action: pr|mr|issue create|comment|edit, kind: read, target: -F|--body-file}
    - {action: pr|mr|issue create|comment|edit, kind: network, tags: [outbound]}
    - {action: auth token, tags: [secret]}
    - {action: auth status, when: [-t|--show-token], tags: [secret]}
    - {action: auth|secret login|set, prints: nothing}
    - {action: run|ci view|list|watch|status, tags: [wait]}
    - {action: pr|mr checks|status|view, tags: [wait]}
