version: agentguard.skill.v1
name: runbook
intent: runbook
description: "What an alert or a symptom means, its impact, and how to diagnose and mitigate it."
when:
  hints:
    - '\b(runbook|playbook)\b|\bhow (do|can|should) (i|we) (fix|mitigate|resolve|handle|troubleshoot)\b'
    - '\bwhat (should|do|can) (i|we) do\b'
    - '手册|怎么(办|处理|解决|排查|修复)|如何(处理|解决|排查|修复)'
instructions: |
  Answer from the one runbook that fits best, and do not mix in the steps of another.
  Keep its commands whole and in its order, with any warning that goes with them.
kinds: [markdown, text]
tools: []
input_schema:
  type: object
  additionalProperties: false
sections:
  - name: answer
    title: {en: What the documents say, zh: 文档中的说明}
    passages: best
    limit: 2
  - name: meaning
    title: {en: What it means, zh: 含义}
    headings: [meaning]
  - name: impact
    title: {en: Impact, zh: 影响}
    headings: [impact]
  - name: diagnosis
    title: {en: Diagnosis, zh: 诊断}
    headings: [diagnosis]
    missing: {en: The runbook gives no way to diagnose it., zh: 手册没有给出诊断方法。}
  - name: mitigation
    title: {en: Mitigation, zh: 缓解措施}
    headings: [mitigation, prerequisites, steps]
    missing: {en: The runbook gives no mitigation., zh: 手册没有给出缓解措施。}
  - name: verification
    title: {en: Check that it worked, zh: 验证}
    headings: [verification]
  - name: rollback
    title: {en: Roll back, zh: 回滚}
    headings: [rollback]
  - name: escalation
    title: {en: Escalation, zh: 上报}
    headings: [escalation]
  - name: more
    title: {en: Also in the runbook, zh: 手册中的其他内容}
    passages: rest
  - name: remembered
    title: {en: From memory, zh: 相关记忆}
    memories: true
    limit: 3
  - name: related
    title: {en: If that is not it, zh: 其他可能相关的文档}
    passages: related
    limit: 2
output_schema:
  type: object
  additionalProperties: {type: array, items: {type: string}, minItems: 1}
  minProperties: 1
evaluation:
  - question: QueueBacklog is at 9,000. What should I do?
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
      DiskFull.md: |
        # DiskFull
        ## Meaning
        The disk of the order queue is full.
        ## Mitigation
        Grow the volume.
    expect:
      source: QueueBacklog.md
      tools: []
      says: [kubectl -n shop get pods -l app=consumer, Orders are confirmed late., --replicas=6]
      never_says: [Grow the volume]
  - question: 证书过期怎么处理？
    documents:
      cert.md: |
        # 证书过期
        ## 现象
        网关的证书过期，客户端握手失败。
        ## 处理
        TODO
    expect: {says: [客户端握手失败], never_says: [TODO], gaps: [占位符]}
  - question: How long do I roast a chicken?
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
    expect: {gate: declined}
