version: agentguard.skill.v1
name: plan-task
intent: planning
description: "The steps of a task, from the procedure that is written down for it."
when:
  phrases:
    - '^\s*plan\b|\b(make|write|draft|give me|need) a plan\b|\bplan (for|to)\b|\b(what|which) (are the )?steps\b'
    - '\bwalk me through\b|\bstep.by.step\b'
    - '(制定|做|给).{0,30}(计划|方案)|的步骤|哪些步骤|规划'
  hints:
    - '\bhow (do|can|should) (i|we) (add|set up|install|configure|upgrade|migrate|rotate|deploy|create|enable|write)\b'
    - '(如何|怎么)(添加|安装|配置|升级|迁移|轮换|部署|创建|启用)'
instructions: |
  Give what must be in place, then the steps in order with their commands, then how to check the result and how
  to go back. Add no step that the evidence does not give.
kinds: [markdown, text]
tools: []
input_schema:
  type: object
  additionalProperties: false
sections:
  - name: prerequisites
    title: {en: Before you start, zh: 准备工作}
    headings: [prerequisites]
  - name: steps
    title: {en: Steps, zh: 步骤}
    headings: [steps, mitigation]
    passages: best
    limit: 3
    missing: {en: No steps are written down for it., zh: 没有找到具体步骤。}
  - name: verification
    title: {en: Check that it worked, zh: 验证}
    headings: [verification]
    missing: {en: The procedure gives no check., zh: 文档没有给出验证方法。}
  - name: rollback
    title: {en: Roll back, zh: 回滚}
    headings: [rollback]
    missing: {en: The procedure gives no way back., zh: 文档没有给出回滚方法。}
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
  required: [steps]
evaluation:
  - question: Make a plan to rotate the signing key
    documents:
      keys.md: |
        # Rotate the signing key
        ## Before you start
        Tell the teams that verify tokens.
        ## Steps
        1. Publish the new signing key.
        2. Retire the old key after 24 hours.
    expect:
      source: keys.md
      says: [Tell the teams, 1. Publish the new signing key., 2. Retire the old key]
      gaps: [no way back]
