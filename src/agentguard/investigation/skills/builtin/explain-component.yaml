version: agentguard.skill.v1
name: explain-component
intent: explanation
description: "What a part of the system is and how it works, from its documents and its code."
when:
  phrases:
    - '^\s*(please )?(explain|describe)\b|\btell me about\b|\bhow (does|do) .{1,80} work\b'
    - '\bwhat (does|do the) [^?,]{1,60} do\b'
    - '\bwhere (is|are) .{1,80} (defined|implemented|stored|kept|handled)\b'
    - '解释|介绍|(如何|怎么|怎样)(工作|运作|实现)|原理|的作用|是做什么|是干什么'
  hints:
    - '^\s*(what (is|are)|how (is|are|does)|where|why does)\b'
    - '是什么\s*[?？]?$|什么是'
  subjects: [paths]
  usual_for: [paths]
instructions: |
  Say what the component is for, then how it works, then where its code is and what uses it.
  Where a document and the code disagree, give both.
kinds: [markdown, text, source]
tools: [find_importers, git_log]
input_schema:
  type: object
  additionalProperties: false
  properties:
    repository: {type: string, description: "A configured repository, or on a laptop a folder."}
    paths: {type: array, items: {type: string}, description: "Files, folders or dotted modules."}
steps:
  - tool: find_importers
    arguments: &files {repository: "${repository}", paths: "${paths}"}
    given: [paths]
  - {tool: git_log, arguments: {<<: *files, limit: 3}, given: [paths]}
sections:
  - name: overview
    title: {en: What it is, zh: 概述}
    headings: [meaning]
    passages: best
    limit: 3
  - name: impact
    title: {en: Impact, zh: 影响}
    headings: [impact]
  - name: diagnosis
    title: {en: Diagnosis, zh: 诊断}
    headings: [diagnosis]
  - name: mitigation
    title: {en: Mitigation, zh: 缓解措施}
    headings: [mitigation]
  - name: code
    title: {en: In the code, zh: 相关代码}
    passages: code
    limit: 1
  - name: users
    title: {en: What uses it, zh: 谁在使用}
    findings: [reach, importer]
    limit: 5
  - name: history
    title: {en: Latest changes, zh: 最近的改动}
    findings: [history]
  - name: related
    title: {en: See also, zh: 另请参阅}
    passages: related
    limit: 2
  - name: remembered
    title: {en: From memory, zh: 相关记忆}
    memories: true
    limit: 3
output_schema:
  type: object
  additionalProperties: {type: array, items: {type: string}, minItems: 1}
  minProperties: 1
evaluation:
  - question: How does the rate limiter work?
    documents:
      limiter.md: |
        # Rate limiter
        The rate limiter gives each client a bucket of tokens, which refills each second.
      limiter.py: |
        class RateLimiter:
            def allow(self, client):
                return self.buckets[client].take()
    expect: {source: limiter.py, tools: [], says: [a bucket of tokens, class RateLimiter]}
