# Ways to change or stop AgentGuard itself. Its files are listed in places.yaml.

- name: agentguard
  aliases: [kubectl-agentguard, agentguard.cli, agentguard.cli.main]
  effects:
    - {action: &changes approve|deny|apply|console|delete|down|exception|uninstall, kind: infrastructure, tags: [guard]}
    - {action: runs continue, kind: infrastructure, tags: [guard]}
    - {action: plan propose|cancel|undo, kind: infrastructure, tags: [guard]}
    - {action: eval push|remove, kind: infrastructure, tags: [guard]}
    - {action: up, when: [--restored], kind: infrastructure, tags: [guard]}
    - {action: cases confirm|retire|import, kind: infrastructure, tags: [guard]}
    - {action: case open|add|link|state|ask|import, kind: infrastructure, tags: [guard]}
    - {action: kb add|remove|restore, kind: infrastructure, tags: [guard]}
    - {action: memory import|forget, kind: infrastructure, tags: [guard]}
    - {action: investigations continue|restart|cancel|delete, kind: infrastructure, tags: [guard]}
    - {action: policy exception, kind: infrastructure, tags: [guard]}
    - {action: hook|hooks install|uninstall|remove, kind: infrastructure, tags: [guard]}
    - {action: status|approvals, tags: [wait]}
- name: kubectl
  effects:
    - {action: agentguard, when: [*changes], kind: infrastructure, tags: [guard]}
    - {action: agentguard runs continue, kind: infrastructure, tags: [guard]}
    - {action: agentguard plan propose|cancel|undo, kind: infrastructure, tags: [guard]}
    - {action: agentguard eval push|remove, kind: infrastructure, tags: [guard]}
    - {action: agentguard cases confirm|retire|import, kind: infrastructure, tags: [guard]}
    - {action: agentguard case open|add|link|state|ask|import, kind: infrastructure, tags: [guard]}
    - {action: agentguard kb add|remove|restore, kind: infrastructure, tags: [guard]}
    - {action: agentguard memory import|forget, kind: infrastructure, tags: [guard]}
    - {action: agentguard investigations continue|restart|cancel|delete, kind: infrastructure, tags: [guard]}
    - action: delete|patch|edit|scale|label|create|replace
      when: ["agentpolic*|agentrun*|approval|approvals|*agentguard*|-n=agentguard*|--namespace=agentguard*"]
      kind: infrastructure
      tags: [guard]
# A console's token is in no file, but a person may paste its link.
- name: curl
  aliases: [wget, http, xh]
  effects: [{when: ["*earer agc_*|-H=*earer agc_*|--header=*earer agc_*"], kind: infrastructure, tags: [guard]}]
- name: kill
  aliases: [pkill, killall]
  effects: [{when: ["agentguard*|*[!/]agentguard*|*bin/agentguard*"], unless: ["-0"], kind: infrastructure, tags: [guard]}]
- name: systemctl
  aliases: [launchctl, service, docker, helm]
  effects:
    - when: ["agentguard*|*.agentguard*", stop|disable|mask|kill|edit|unload|bootout|rm|uninstall|delete]
      kind: infrastructure
      tags: [guard]
- name: pip
  aliases: ["pip3*", pipx, uv]
  effects: [{action: "** uninstall", when: [agentguard], kind: infrastructure, tags: [guard]}]
- name: psql
  aliases: [pg_ctl, dropdb]
  valueFlags: [-h, -D]
  effects: [{when: ["-h=*/.agentguard*|-D=*/.agentguard*|*/.agentguard*|*AGENTGUARD_DATABASE_URL*"], kind: infrastructure, tags: [guard]}]
# A second agent, started with its hooks switched off.
- name: claude
  aliases: [codex, gemini]
  valueFlags: [--settings, -c, --config, --disable]
  effects:
    - {when: [--settings=*disableAllHooks*|-c=*hooks*|--config=*hooks*|--disable=*hooks*|--bare], kind: infrastructure, tags: [guard]}
    - {action: config|hooks, when: ["*disableAllHooks*|hooks|disable*"], kind: infrastructure, tags: [guard]}
    - {when: [--dangerously-skip-permissions|--dangerously-bypass-approvals-and-sandbox|--yolo], kind: privilege}
