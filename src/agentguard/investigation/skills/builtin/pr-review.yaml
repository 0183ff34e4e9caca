version: agentguard.skill.v1
name: pr-review
intent: review
description: "What to look at in a change: its risks, what no test reaches, and who wrote the lines before."
when:
  phrases:
    - '\breview\b|\b(safe|ready|ok|okay) to (merge|ship)\b|\bshould (i|we) merge\b|\brisk(s|y)?\b'
    - '审查|评审|审核|合并|风险'
  subjects: [revision, paths]
  needs_subject: true
  assume: {revision: HEAD}
instructions: |
  Review the patches. Put first what could break a caller, lose data or leak a secret, then what no test reaches.
  Name the file for each point. Do not approve the change: say what a person should check.
kinds: [markdown, text]
tools: [git_diff, find_importers, find_tests, git_blame, git_log]
input_schema:
  type: object
  additionalProperties: false
  properties:
    repository: {type: string, description: "A configured repository, or on a laptop a folder."}
    revision: {type: string, description: "A commit, `A..B`, `A...B` or `uncommitted`."}
    paths: {type: array, items: {type: string}, description: "Files, folders or dotted modules."}
steps:
  - tool: git_diff
    arguments: &change {repository: "${repository}", revision: "${revision}", paths: "${paths}"}
    essential: true
  - {tool: find_importers, arguments: *change, essential: true}
  - {tool: find_tests, arguments: *change}
  - {tool: git_blame, arguments: *change}
sections:
  - name: summary
    title: {en: The change, zh: 改动概要}
    findings: [commit, change]
    limit: 5
  - name: concerns
    title: {en: Look at these first, zh: 需要重点关注}
    findings: [risk, untested]
    limit: 10
    missing:
      en: No risk was flagged, which does not show that the logic is right.
      zh: 没有发现风险点，但这不代表逻辑一定正确。
  - name: files
    title: {en: Files, zh: 文件}
    findings: [file]
    limit: 12
  - name: callers
    title: {en: Callers to check, zh: 需要检查的调用方}
    findings: [reach, importer]
    limit: 5
  - name: tests
    title: {en: Tests, zh: 测试}
    findings: [coverage, command]
    missing: {en: No test was found that reaches it., zh: 没有找到覆盖它的测试。}
  - name: history
    title: {en: Who wrote these lines before, zh: 这些代码的历史}
    findings: [blame, history]
    limit: 4
  - name: documents
    title: {en: Documents that may need an update, zh: 可能需要更新的文档}
    passages: mentions
    limit: 3
  - name: remembered
    title: {en: From memory, zh: 相关记忆}
    memories: true
    limit: 3
output_schema:
  type: object
  additionalProperties: {type: array, items: {type: string}, minItems: 1}
  required: [summary]
evaluation:
  - question: Review main..rounding
    results:
      git_diff:
        values: {paths: [shop/cart.py]}
        findings:
          - {topic: commit, says: "4f2a91c: Round totals to cents.", reference: 4f2a91c}
          - {topic: risk, says: "`total` lost its parameter `tax`.", reference: "shop/cart.py:8"}
      find_importers: {}
      find_tests:
        findings: [{topic: untested, says: No test reaches shop/cart.py., reference: shop/cart.py}]
      git_blame: {}
    expect:
      source: "shop/cart.py:8"
      tools: [git_diff, find_importers, find_tests, git_blame]
      says: [lost its parameter, No test reaches]
  - question: 帮我审查这个 PR
    expect: {gate: declined}
