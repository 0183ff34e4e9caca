version: agentguard.skill.v1
name: evidence-summary
intent: summary
description: "What the documents, logs and a run say about a topic, source by source."
when:
  phrases:
    - '\bsummari[sz]e\b|\bsummary of\b|\bwhat do we know\b|\bwhat evidence\b|\bevidence (is there|do we have)\b'
    - '总结|汇总|概括|哪些证据|什么证据'
  subjects: [run]
instructions: |
  Say what each source establishes, the strongest first. Where sources disagree, give both. Draw no conclusion
  that none of them draws.
tools: [read_run, read_diagnosis]
input_schema:
  type: object
  additionalProperties: false
  properties:
    run: {type: string, description: "A run's id or its start, an AgentRun's name, `last` or `last-failed`."}
steps:
  - {tool: read_diagnosis, arguments: {run: "${run}"}, given: [run], essential: true}
  - {tool: read_run, arguments: {run: "${run}"}, given: [run], essential: true}
sections:
  - name: run
    title: {en: What happened, zh: 经过}
    findings: [run, goal, check, edit, denial, drift, error, ending]
    limit: 5
  - name: diagnosis
    title: {en: What the diagnosis found, zh: 诊断结论}
    findings: [verdict, root_cause, evidence, bisect]
  - name: sources
    title: {en: What each source says, zh: 各来源的说法}
    passages: quotes
    limit: 6
  - name: remembered
    title: {en: From memory, zh: 相关记忆}
    memories: true
    limit: 3
output_schema:
  type: object
  additionalProperties: {type: array, items: {type: string}, minItems: 1}
  minProperties: 1
evaluation:
  - question: What do we know about the order queue?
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
      consumer.log: "12:00:07 ERROR order queue: connection refused"
    expect: {source: consumer.log, says: [has grown for 10 minutes, connection refused]}
