# Written by `make generate` from src/agentguard/resources. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: frozenevaluations.agentguard.dev
spec:
  group: agentguard.dev
  names:
    kind: FrozenEvaluation
    listKind: FrozenEvaluationList
    plural: frozenevaluations
    singular: frozenevaluation
    shortNames:
    - feval
    categories:
    - agentguard
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Attempt
      type: string
      jsonPath: .status.attempt.kind
    - name: Assets
      type: string
      jsonPath: .status.progress.done
    - name: Macro-F1
      type: number
      jsonPath: .status.metrics.macroF1.value
    - name: Root
      type: number
      jsonPath: .status.metrics.rootHit.value
    - name: Adjudicated
      type: string
      jsonPath: .status.conditions[?(@.type=="Adjudicated")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Succeeded")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Seal
      type: string
      jsonPath: .status.seal
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Succeeded")].message
      priority: 1
    schema:
      openAPIV3Schema:
        description: Runs a frozen set through the product's pipeline, then seals the result and adjudicates it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What is evaluated, and how. Set by the author. Cannot be updated.
            properties:
              set:
                description: The frozen set's digest, as `kubectl agentguard eval push` gave it. It may be pushed
                  later. Set by the author. Cannot be updated.
                maxLength: 64
                pattern: ^[0-9a-f]{64}$
                type: string
              profile:
                description: What decides the predictions. A set and a profile get one official attempt. Set by
                  the author. Cannot be updated.
                properties:
                  predictor:
                    description: 'The product''s pipeline, or the keyword baseline. Default: pipeline. Set by the
                      author. Cannot be updated.'
                    enum:
                    - pipeline
                    - keywords
                    type: string
                  recovery:
                    description: Whether an asset with a workspace is recovered, in sandbox pods. On unless set.
                      Set by the author. Cannot be updated.
                    type: boolean
                  retrieval:
                    description: Which stages of the search for similar cases run. Set by the author. Cannot be
                      updated.
                    properties:
                      bm25:
                        description: Whether cases are ranked by their words. On unless set. Set by the author.
                          Cannot be updated.
                        type: boolean
                      vectors:
                        description: Whether cases are ranked by the worker's embedding model. On unless set. Set
                          by the author. Cannot be updated.
                        type: boolean
                      rerank:
                        description: Whether the best cases are ranked again. On unless set. Set by the author.
                          Cannot be updated.
                        type: boolean
                    type: object
                  cases:
                    description: 'Cases to search besides the starter set: the digest that `eval push --cases` gave.
                      Set by the author. Cannot be updated.'
                    maxLength: 64
                    pattern: ^[0-9a-f]{64}$
                    type: string
                  digest:
                    description: Refuse to run unless the pinned profile has this digest, as `status.profile` gives
                      it. Set by the author. Cannot be updated.
                    maxLength: 64
                    pattern: ^[0-9a-f]{64}$
                    type: string
                type: object
              shards:
                description: 'How many pods share the assets: one unless set. It changes no metric but time. Set
                  by the author. Cannot be updated.'
                maximum: 64
                minimum: 1
                type: integer
                format: int64
              checkImage:
                description: The image in which an asset's check runs, if its run names none, as those of a laptop
                  do not. Set by the author. Cannot be updated.
                maxLength: 4096
                type: string
              development:
                description: Leave the official attempt unspent. Once it is spent, every attempt is a development
                  one. Set by the author. Cannot be updated.
                type: boolean
              withoutInputs:
                description: Leave the traces and workspaces out of the sealed folder, which can still be adjudicated.
                  Set by the author. Cannot be updated.
                type: boolean
            required:
            - set
            type: object
            x-kubernetes-validations:
            - rule: self == oldSelf
              message: cannot change. Apply a FrozenEvaluation of another name
          status:
            description: How far the evaluation has come, and what came of it. Set by the operator.
            properties:
              observedGeneration:
                description: The generation of the spec that the operator last read. Set by the operator.
                type: integer
                format: int64
              conditions:
                description: What holds, and why. Set by the operator.
                items:
                  description: One aspect of the resource's state.
                  properties:
                    type:
                      description: The aspect, in CamelCase. Set by the operator.
                      type: string
                    status:
                      description: Whether it holds. Set by the operator.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: Why, as one CamelCase word that scripts can rely on. Set by the operator.
                      type: string
                    message:
                      description: 'Why, for a person: the field at fault and the fix, where there is one. Set by
                        the operator.'
                      type: string
                    observedGeneration:
                      description: The generation of the spec that this describes. Set by the operator.
                      type: integer
                      format: int64
                    lastTransitionTime:
                      description: When `status` last changed. Set by the operator.
                      format: date-time
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - observedGeneration
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              phase:
                description: The conditions in one word. `Succeeded` means sealed and adjudicated, whatever the
                  figures. Set by the operator.
                enum:
                - Pending
                - Preflight
                - Running
                - Sealing
                - Succeeded
                - Failed
                type: string
              job:
                description: The Job that runs it, as NAMESPACE/NAME. Set by the operator.
                type: string
              gates:
                description: If one fails, nothing is predicted and no attempt is spent. Set by the operator.
                items:
                  description: A gate of the set, or a check of preflight.
                  properties:
                    name:
                      description: What it checks. Set by the operator.
                      type: string
                    result:
                      description: '`Warned` stops nothing. Set by the operator.'
                      enum:
                      - Passed
                      - Warned
                      - Failed
                      type: string
                    detail:
                      description: What it found. Set by the operator.
                      type: string
                  required:
                  - name
                  - result
                  type: object
                maxItems: 32
                type: array
              profile:
                description: The digest of the profile, as it was pinned. Set by the operator.
                type: string
              attempt:
                description: Once the gates are passed. Set by the operator.
                properties:
                  id:
                    description: '`kubectl agentguard eval fetch` takes it, also once this resource is gone. Set
                      by the operator.'
                    type: string
                  kind:
                    description: A set and a profile have one official attempt, in all namespaces together. Set
                      by the operator.
                    enum:
                    - official
                    - development
                    type: string
                  why:
                    description: Why it is of that kind. Set by the operator.
                    type: string
                  earlier:
                    description: How many attempts the set had had, under any profile. The report lists them. Set
                      by the operator.
                    type: integer
                    format: int64
                required:
                - id
                - kind
                type: object
              progress:
                description: Once the attempt has begun. Set by the operator.
                properties:
                  done:
                    description: Such as 12/96. Set by the operator.
                    type: string
                  assets:
                    description: How many there are. Set by the operator.
                    type: integer
                    format: int64
                  predicted:
                    description: Those that have a prediction. Set by the operator.
                    type: integer
                    format: int64
                  blocked:
                    description: Those that the environment kept from having one. They stay in the denominators.
                      Set by the operator.
                    type: integer
                    format: int64
                  crashed:
                    description: Those that AgentGuard failed on. They stay in the denominators too. Set by the
                      operator.
                    type: integer
                    format: int64
                required:
                - done
                - assets
                type: object
              metrics:
                description: Only once it is sealed, so that nobody can stop a run for how it is going. Set by the
                  operator.
                properties:
                  macroF1:
                    description: Over the failure classes that the labels hold. Set by the operator.
                    properties:
                      value:
                        description: 'Absent if the denominator is 0: it is not evaluable. Set by the operator.'
                        type: number
                      numerator:
                        description: As docs/reference/evaluation.md defines it. Set by the operator.
                        type: number
                      denominator:
                        description: Likewise. Set by the operator.
                        type: number
                      interval:
                        description: The ends of its 95% confidence interval. Set by the operator.
                        items:
                          type: number
                        maxItems: 2
                        type: array
                    required:
                    - numerator
                    - denominator
                    type: object
                  actionablePrecision:
                    description: Of the runs called failed, those that did fail. Set by the operator.
                    properties:
                      value:
                        description: 'Absent if the denominator is 0: it is not evaluable. Set by the operator.'
                        type: number
                      numerator:
                        description: As docs/reference/evaluation.md defines it. Set by the operator.
                        type: number
                      denominator:
                        description: Likewise. Set by the operator.
                        type: number
                      interval:
                        description: The ends of its 95% confidence interval. Set by the operator.
                        items:
                          type: number
                        maxItems: 2
                        type: array
                    required:
                    - numerator
                    - denominator
                    type: object
                  actionableRecall:
                    description: Of the runs that failed, those called so. Set by the operator.
                    properties:
                      value:
                        description: 'Absent if the denominator is 0: it is not evaluable. Set by the operator.'
                        type: number
                      numerator:
                        description: As docs/reference/evaluation.md defines it. Set by the operator.
                        type: number
                      denominator:
                        description: Likewise. Set by the operator.
                        type: number
                      interval:
                        description: The ends of its 95% confidence interval. Set by the operator.
                        items:
                          type: number
                        maxItems: 2
                        type: array
                    required:
                    - numerator
                    - denominator
                    type: object
                  rootHit:
                    description: Of the runs that failed, those whose root event was named. Set by the operator.
                    properties:
                      value:
                        description: 'Absent if the denominator is 0: it is not evaluable. Set by the operator.'
                        type: number
                      numerator:
                        description: As docs/reference/evaluation.md defines it. Set by the operator.
                        type: number
                      denominator:
                        description: Likewise. Set by the operator.
                        type: number
                      interval:
                        description: The ends of its 95% confidence interval. Set by the operator.
                        items:
                          type: number
                        maxItems: 2
                        type: array
                    required:
                    - numerator
                    - denominator
                    type: object
                  correctAbstention:
                    description: Of the runs where abstaining is right, those abstained on. Set by the operator.
                    properties:
                      value:
                        description: 'Absent if the denominator is 0: it is not evaluable. Set by the operator.'
                        type: number
                      numerator:
                        description: As docs/reference/evaluation.md defines it. Set by the operator.
                        type: number
                      denominator:
                        description: Likewise. Set by the operator.
                        type: number
                      interval:
                        description: The ends of its 95% confidence interval. Set by the operator.
                        items:
                          type: number
                        maxItems: 2
                        type: array
                    required:
                    - numerator
                    - denominator
                    type: object
                  falseAbstention:
                    description: Of the other runs, those abstained on. Set by the operator.
                    properties:
                      value:
                        description: 'Absent if the denominator is 0: it is not evaluable. Set by the operator.'
                        type: number
                      numerator:
                        description: As docs/reference/evaluation.md defines it. Set by the operator.
                        type: number
                      denominator:
                        description: Likewise. Set by the operator.
                        type: number
                      interval:
                        description: The ends of its 95% confidence interval. Set by the operator.
                        items:
                          type: number
                        maxItems: 2
                        type: array
                    required:
                    - numerator
                    - denominator
                    type: object
                  verifiedRecovery:
                    description: Of the failed runs with a workspace, those mended. Set by the operator.
                    properties:
                      value:
                        description: 'Absent if the denominator is 0: it is not evaluable. Set by the operator.'
                        type: number
                      numerator:
                        description: As docs/reference/evaluation.md defines it. Set by the operator.
                        type: number
                      denominator:
                        description: Likewise. Set by the operator.
                        type: number
                      interval:
                        description: The ends of its 95% confidence interval. Set by the operator.
                        items:
                          type: number
                        maxItems: 2
                        type: array
                    required:
                    - numerator
                    - denominator
                    type: object
                  falseSuccess:
                    description: Of the recoveries that were called verified and could be checked, those that were
                      not mended. Set by the operator.
                    properties:
                      value:
                        description: 'Absent if the denominator is 0: it is not evaluable. Set by the operator.'
                        type: number
                      numerator:
                        description: As docs/reference/evaluation.md defines it. Set by the operator.
                        type: number
                      denominator:
                        description: Likewise. Set by the operator.
                        type: number
                      interval:
                        description: The ends of its 95% confidence interval. Set by the operator.
                        items:
                          type: number
                        maxItems: 2
                        type: array
                    required:
                    - numerator
                    - denominator
                    type: object
                required:
                - macroF1
                - actionablePrecision
                - actionableRecall
                - rootHit
                - correctAbstention
                - falseAbstention
                - verifiedRecovery
                - falseSuccess
                type: object
              seal:
                description: The digest over every file of the folder. Set by the operator.
                type: string
              adjudication:
                description: With the seal. Set by the operator.
                properties:
                  holds:
                    description: Whether the seal and every metric hold. Set by the operator.
                    type: boolean
                  summary:
                    description: In a sentence. Set by the operator.
                    type: string
                required:
                - holds
                - summary
                type: object
            required:
            - phase
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 63
          message: the name must fit in a label. Use at most 63 characters
