version: agentguard.skill.v1
name: validation-plan
intent: validation
description: "How to check that a change or a fix works, and how to roll it back."
when:
  phrases:
    - '\bhow (do|can|should|would|to)\b.{0,60}\b(verify|validate|roll\s*(\w+ ){0,3}back|revert|undo)\b'
    - '\b(validation|verification|roll-?back|test) (plan|steps)\b|^\s*(verify|validate|roll back|revert)\b'
    - '\bhow (do|can|will) (i|we) (know|check|confirm|tell)\b.{0,60}\b(worked|works|fixed|resolved|safe)\b'
    - '(如何|怎么|怎样).{0,30}(验证|回滚|回退|撤销)|(验证|回滚)(计划|方案|步骤)'
  subjects: [revision, paths, run]
instructions: |
  Give checks that can be run, in order, and then the steps that take the change back.
  Give no rollback step that the evidence does not: a missing one is better than a guessed one.
kinds: [markdown, text]
tools: [git_diff, find_tests, read_run, read_diagnosis]
input_schema:
  type: object
  additionalProperties: false
  properties:
    repository: {type: string, description: "A configured repository, or on a laptop a folder."}
    revision: {type: string, description: "A commit, `A..B`, `A...B` or `uncommitted`."}
    paths: {type: array, items: {type: string}, description: "Files, folders or dotted modules."}
    run: {type: string, description: "A run's id or its start, an AgentRun's name, `last` or `last-failed`."}
steps:
  - tool: git_diff
    arguments: &change {repository: "${repository}", revision: "${revision}", paths: "${paths}"}
    given: [revision]
    essential: true
  - {tool: find_tests, arguments: *change, given: [revision, paths], essential: true}
  - {tool: read_diagnosis, arguments: {run: "${run}"}, given: [run], essential: true}
  - {tool: read_run, arguments: {run: "${run}"}, given: [run], essential: true}
sections:
  - name: subject
    title: {en: What is being checked, zh: 验证对象}
    findings: [commit, change, verdict, root_cause]
    limit: 5
    given: [revision, run]
  - name: problem
    title: {en: What must no longer be so, zh: 需要消除的现象}
    headings: [meaning]
    unless: [revision, paths, run]
  - name: checks
    title: {en: Checks, zh: 验证步骤}
    findings: [check, coverage, command]
    headings: [verification]
    missing: {en: No check is written down for it., zh: 没有找到专门的验证步骤。}
  - name: diagnosis
    title: {en: Repeat the diagnosis, zh: 重新执行诊断}
    headings: [diagnosis]
    unless: [revision, paths, run]
  - name: by_hand
    title: {en: Check by hand, zh: 需要人工检查}
    findings: [risk, untested]
  - name: rollback
    title: {en: Roll back, zh: 回滚步骤}
    findings: [rollback, recovery, plan]
    headings: [rollback]
    missing:
      en: No way to roll it back is written down. Agree on one before you start.
      zh: 没有找到回滚步骤，请在开始之前先确定回滚方案。
  - name: documents
    title: {en: What the documents say, zh: 文档中的说明}
    passages: best
    limit: 2
    unless: [revision, paths, run]
  - name: remembered
    title: {en: From memory, zh: 相关记忆}
    memories: true
    limit: 3
output_schema:
  type: object
  additionalProperties: {type: array, items: {type: string}, minItems: 1}
  minProperties: 1
evaluation:
  - question: How do we verify this change, and how do we roll it back?
    results:
      git_diff:
        values: {paths: [shop/cart.py]}
        findings:
          - {topic: commit, says: "4f2a91c: Round totals to cents.", reference: 4f2a91c}
          - {topic: rollback, says: "Revert it with:", excerpt: git revert 4f2a91c, reference: 4f2a91c}
      find_tests:
        findings:
          - {topic: command, says: "Run them with:", excerpt: pytest tests/test_cart.py, reference: 4f2a91c}
    expect: {tools: [git_diff, find_tests], says: [pytest tests/test_cart.py, git revert 4f2a91c]}
  - question: How do we verify the fix for QueueBacklog?
    documents:
      QueueBacklog.md: |
        # QueueBacklog
        ## Meaning
        The order queue has grown for 10 minutes.
        ## Impact
        Orders are confirmed late.
        ## Diagnosis
        Count the consumers:
        ```sh
        kubectl -n shop get pods -l app=consumer
        ```
        ## Mitigation
        Add consumers with `kubectl -n shop scale deploy/consumer --replicas=6`.
    expect: {source: QueueBacklog.md, says: [get pods -l app=consumer], gaps: [No way to roll it back]}
