version: agentguard.skill.v1
name: incident-triage
intent: triage
description: "Why a run failed or an alert fires, what was like it before, and what to do now."
when:
  phrases:
    - '\btriage\b|\broot cause\b|\bwhat went wrong\b|\b(is|are|keeps?) (firing|paging)\b|\b(got|was|been) paged\b'
    - '\bwhy (did|does|do|is|are|has|was)\b.{0,80}\b(fail|crash|break|broke|stop|down\b|restart|stuck|time out)'
    - '(为什么|为何).{0,40}(失败|崩溃|报错|出错|重启|挂了)|根因|根本原因|失败的?原因|告警(触发|响)了'
  subjects: [run]
  usual_for: [run]
instructions: |
  Lead with the cause, and the event that shows it. If the diagnosis abstained, or found the run healthy, say so
  and offer no cause. Then say what was like it before, and what the runbook that fits says to do.
kinds: [markdown, text]
tools: [read_diagnosis, read_run, similar_cases]
input_schema:
  type: object
  additionalProperties: false
  properties:
    run: {type: string, description: "A run's id or its start, an AgentRun's name, `last` or `last-failed`."}
steps:
  - {tool: read_diagnosis, arguments: {run: "${run}"}, given: [run], essential: true}
  - {tool: read_run, arguments: {run: "${run}"}, given: [run], essential: true}
  - tool: similar_cases
    arguments: {run: "${read_diagnosis.run}"}
    only_if: {read_diagnosis.verdict: failed}
sections:
  - name: cause
    title: {en: Cause, zh: 原因}
    findings: [verdict, root_cause, bisect]
    given: [run]
  - name: evidence
    title: {en: Evidence, zh: 证据}
    findings: [evidence]
    limit: 5
    given: [run]
  - name: run
    title: {en: The run, zh: 运行概况}
    findings: [run, goal, edit, denial, ending]
    limit: 4
    given: [run]
  - name: similar
    title: {en: Similar cases, zh: 相似案例}
    findings: [similar_case, resolution]
    limit: 3
    missing: {en: No similar case is on record., zh: 没有找到相似的历史案例。}
    given: [run]
  - name: runbook
    title: {en: What the runbook says, zh: 手册怎么说}
    findings: [runbook]
    headings: [diagnosis, mitigation, steps, verification]
    passages: best
    limit: 1
    missing: {en: No runbook fits this run., zh: 没有适用于这次运行的手册。}
    given: [run]
  - name: recovery
    title: {en: Recovery, zh: 恢复}
    findings: [recovery, plan]
    given: [run]
  - name: answer
    title: {en: What the documents say, zh: 文档中的说明}
    passages: best
    limit: 2
    unless: [run]
  - name: meaning
    title: {en: What it means, zh: 含义}
    headings: [meaning]
    unless: [run]
  - name: impact
    title: {en: Impact, zh: 影响}
    headings: [impact]
    unless: [run]
  - name: diagnosis
    title: {en: Diagnosis, zh: 诊断}
    headings: [diagnosis]
    missing: {en: The runbook gives no way to diagnose it., zh: 手册没有给出诊断方法。}
    unless: [run]
  - name: mitigation
    title: {en: Mitigation, zh: 缓解措施}
    headings: [mitigation, prerequisites, steps]
    missing: {en: The runbook gives no mitigation., zh: 手册没有给出缓解措施。}
    unless: [run]
  - name: verification
    title: {en: Check that it worked, zh: 验证}
    headings: [verification]
    unless: [run]
  - name: rollback
    title: {en: Roll back, zh: 回滚}
    headings: [rollback]
    unless: [run]
  - name: escalation
    title: {en: Escalation, zh: 上报}
    headings: [escalation]
    unless: [run]
  - name: more
    title: {en: Also in the runbook, zh: 手册中的其他内容}
    passages: rest
    unless: [run]
  - name: remembered
    title: {en: From memory, zh: 相关记忆}
    memories: true
    limit: 3
  - name: related
    title: {en: If that is not it, zh: 其他可能相关的文档}
    passages: related
    limit: 2
    unless: [run]
output_schema:
  type: object
  additionalProperties: {type: array, items: {type: string}, minItems: 1}
  minProperties: 1
evaluation:
  - question: Why did run_5e1f07 fail, and what does our runbook say?
    documents:
      RegistryTimeout.md: |
        # RegistryTimeout
        ## Meaning
        A package install timed out on the registry.
        ## Mitigation
        Switch to the mirror.
    results:
      read_diagnosis:
        leads: [package install timed out on the registry]
        values: {run: run_5e1f07, verdict: failed}
        findings:
          - {topic: root_cause, says: "`pip install` timed out at event 7.", reference: "run_5e1f07#7"}
      read_run:
        findings: [{topic: goal, says: It was asked to upgrade the client., reference: "run_5e1f07#1"}]
      similar_cases: {}
    expect:
      source: "run_5e1f07#7"
      tools: [read_diagnosis, read_run, similar_cases]
      says: [timed out at event 7, Switch to the mirror.]
      gaps: [No similar case]
  - question: QueueBacklog is firing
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
    expect: {source: QueueBacklog.md, tools: [], says: [--replicas=6]}
  - question: 这次运行为什么失败？
    expect: {gate: declined, tools: [read_diagnosis, read_run], gaps: [证据不足]}
