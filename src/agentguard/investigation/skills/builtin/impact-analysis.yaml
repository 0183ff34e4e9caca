version: agentguard.skill.v1
name: impact-analysis
intent: impact
description: "What a commit or a file touches: what changed, what imports it, and which tests to run."
when:
  phrases:
    - '\b(impacts?|affects?|affected|touch(es|ed)?|blast radius|depends? on|imports?|(who|what) uses|break)\b'
    - '\b(which|what) tests\b'
    - '影响|波及|涉及|依赖|哪些测试'
  subjects: [revision, paths]
  needs_subject: true
  usual_for: [revision]
  assume: {revision: HEAD}
instructions: |
  Say what changed, then what depends on it, the nearest first, then which tests reach it and which changed
  files no test reaches. Imports show what may be affected, not what is broken.
kinds: [markdown, text]
tools: [git_diff, find_importers, find_tests, git_log]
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
    given: [revision]
    essential: true
  - {tool: find_importers, arguments: *change, essential: true}
  - {tool: find_tests, arguments: *change, essential: true}
sections:
  - name: changed
    title: {en: What changed, zh: 改动内容}
    findings: [commit, change, file]
    limit: 10
  - name: importers
    title: {en: What depends on it, zh: 受影响的模块}
    findings: [reach, importer, indirect_importer]
    limit: 6
  - name: risks
    title: {en: Risks, zh: 风险}
    findings: [risk, untested]
  - name: tests
    title: {en: Tests to run, zh: 需要运行的测试}
    findings: [coverage, test, command]
    limit: 6
    missing: {en: No test was found that reaches it., zh: 没有找到覆盖它的测试。}
  - name: history
    title: {en: History, zh: 历史}
    findings: [history]
    limit: 5
  - name: documents
    title: {en: Documents that mention it, zh: 提到它的文档}
    passages: mentions
    limit: 3
  - name: remembered
    title: {en: From memory, zh: 相关记忆}
    memories: true
    limit: 3
output_schema:
  type: object
  additionalProperties: {type: array, items: {type: string}, minItems: 1}
  anyOf: [{required: [changed]}, {required: [importers]}]
evaluation:
  - question: What does commit 4f2a91c touch?
    documents:
      billing.md: Invoices take their totals from `shop/cart.py`.
      carts.md: A commit that rounds totals touches the shop and its cart.
    results:
      git_diff:
        values: {paths: [shop/cart.py]}
        findings:
          - {topic: commit, says: "4f2a91c: Round totals to cents.", reference: 4f2a91c}
        leads: [shop/cart.py totals]
      find_importers:
        findings: [{topic: importer, says: shop/checkout.py imports it., reference: "shop/checkout.py:3"}]
      find_tests:
        findings:
          - {topic: command, says: "Run them with:", excerpt: pytest tests/test_cart.py, reference: 4f2a91c}
    expect:
      source: shop/checkout.py
      tools: [git_diff, find_importers, find_tests]
      says: [Round totals, pytest tests/test_cart.py, Invoices take their totals]
      never_says: [A commit that rounds]
  - question: 修改 shop/cart.py 会影响什么？
    results:
      find_importers:
        findings: [{topic: importer, says: shop/checkout.py imports it., reference: "shop/checkout.py:3"}]
    expect: {tools: [find_importers, find_tests], says: [shop/checkout.py], gaps: [find_tests 调用失败]}
