version: agentguard.skill.v1
name: read-evaluation
intent: evaluation
description: "What a sealed evaluation measured, where it is weakest, and how far it can be trusted."
when:
  phrases:
    - '\b(frozenevaluation[ /]|evaluation (named |called |`))(?P<evaluation>[a-z0-9][\w./-]*\w)'
    - '\b(the|our|of|read|did) evaluation (?P<evaluation>\w+[-/][\w./-]*\w)'
    - '\b(the|our|latest|last) (?P<evaluation>official|development|\w+-[\w-]+) evaluation (say|show|go|report|result|score)'
    - '\b(latest|last|sealed|frozen|our) (evaluation|eval)( (report|results?|run|scores?|say|show|go)|\s*[?.]|$)'
    - '\b(evaluation|eval) (report|results?|scores?)\b|\b(read|did|does) the (evaluation|eval)( say| show| go|\s*[?.]|$)'
    - '\bmacro.f1\b.{0,40}\b(evaluation|eval)\b'
    - '(评估|评测)的?(报告|结果|得分|指标)'
instructions: |
  Give each figure with its interval and the number of runs behind it. Then say where the result is weakest,
  and what limits its validity. Call no difference real that lies within an interval.
kinds: [evaluation]
tools: [read_evaluation]
input_schema:
  type: object
  additionalProperties: false
  properties:
    evaluation: {type: string, description: "A FrozenEvaluation's name, or part of a report's path."}
steps:
  - {tool: read_evaluation, arguments: {evaluation: "${evaluation}"}, essential: true}
sections:
  - {name: evaluation, title: {en: The evaluation, zh: 评估概况}, findings: [evaluation]}
  - name: metrics
    title: {en: Figures, zh: 指标}
    findings: [metric]
    limit: 15
    missing: {en: It has no figures yet., zh: 这次评估还没有指标。}
  - {name: weaknesses, title: {en: Where it is weakest, zh: 薄弱之处}, findings: [weakness]}
  - {name: validity, title: {en: How far to trust it, zh: 可信程度}, findings: [validity]}
output_schema:
  type: object
  additionalProperties: {type: array, items: {type: string}, minItems: 1}
  anyOf: [{required: [evaluation]}, {required: [metrics]}]
evaluation:
  - question: What do the latest evaluation results say?
    results:
      read_evaluation:
        findings:
          - {topic: metric, says: Macro-F1 is 0.81 (0.74 to 0.87)., reference: nightly/report.json}
          - {topic: weakness, says: Recall is lowest for loops., reference: nightly/report.json}
    expect: {source: nightly/report.json, tools: [read_evaluation], says: [0.74 to 0.87, lowest for loops]}
  - question: 最新的评估结果怎么样？
    expect: {gate: declined}
