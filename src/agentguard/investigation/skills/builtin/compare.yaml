version: agentguard.skill.v1
name: compare
intent: comparison
description: "Two alerts, components, runs or commits, side by side."
when:
  phrases:
    - '\bcompare\b|\bdiffer(s|ent|ences?)?\b|\b(vs|versus)\b'
    - '比较|对比|区别|不同|差异'
  subjects: [sides, other_run, other_revision]
  needs_subject: true
  usual_for: [sides, other_run, other_revision]
instructions: |
  In each section say what holds for each side, and name the side. Say where they differ and where they agree.
  Never carry a fact from one side over to the other.
kinds: [markdown, text, source, evaluation]
tools: [read_diagnosis, git_diff]
input_schema:
  type: object
  additionalProperties: false
  properties:
    sides: {type: array, items: {type: string, minLength: 1}, minItems: 2, maxItems: 2}
    run: {type: string, description: "A run's id or its start, an AgentRun's name, `last` or `last-failed`."}
    other_run: {type: string}
    repository: {type: string, description: "A configured repository, or on a laptop a folder."}
    revision: {type: string, description: "A commit, `A..B`, `A...B` or `uncommitted`."}
    other_revision: {type: string}
  anyOf: [{required: [sides]}, {required: [run, other_run]}, {required: [revision, other_revision]}]
steps:
  - {tool: read_diagnosis, arguments: {run: "${run}"}, given: [other_run], essential: true}
  - {tool: read_diagnosis, arguments: {run: "${other_run}"}, given: [other_run], essential: true}
  - tool: git_diff
    arguments: {repository: "${repository}", revision: "${revision}"}
    given: [other_revision]
    essential: true
  - tool: git_diff
    arguments: {repository: "${repository}", revision: "${other_revision}"}
    given: [other_revision]
    essential: true
sections:
  - name: outcome
    title: {en: How each ended, zh: 各自的结果}
    findings: [verdict, root_cause]
  - name: changes
    title: {en: What each changes, zh: 各自的改动}
    findings: [commit, change, file, risk]
    limit: 6
  - name: meaning
    title: {en: What each is, zh: 各自的含义}
    headings: [meaning]
    passages: best
    limit: 1
    given: [sides]
  - {name: impact, title: {en: Impact, zh: 影响}, headings: [impact], given: [sides]}
  - {name: mitigation, title: {en: Mitigation, zh: 缓解措施}, headings: [mitigation], given: [sides]}
output_schema:
  type: object
  additionalProperties: {type: array, items: {type: string}, minItems: 1}
  minProperties: 1
evaluation:
  - question: What is the difference between QueueBacklog and QueueStalled?
    documents: &queues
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
      QueueStalled.md: |
        # QueueStalled
        ## Meaning
        No order has left the queue for 5 minutes.
        ## Impact
        Orders are confirmed late.
    expect:
      source: QueueStalled.md
      says:
        - "QueueBacklog: The order queue has grown"
        - "QueueStalled: No order has left"
        - "Both: Orders are confirmed late."
      gaps: [nothing was found for QueueStalled]
  - question: QueueBacklog 和红烧肉有什么区别？
    documents: *queues
    expect: {gate: declined, gaps: [红烧肉]}
