# Written by `make generate` from src/agentguard/resources. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: approvals.agentguard.dev
spec:
  group: agentguard.dev
  names:
    kind: Approval
    listKind: ApprovalList
    plural: approvals
    singular: approval
    shortNames:
    - appr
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
    - name: Subject
      type: string
      jsonPath: .spec.subject.name
    - name: Decision
      type: string
      jsonPath: .spec.decision
    - name: Approver
      type: string
      jsonPath: .spec.approver
    - name: Accepted
      type: string
      jsonPath: .status.conditions[?(@.type=="Accepted")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Accepted")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Request
      type: string
      jsonPath: .spec.request
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Accepted")].message
      priority: 1
    schema:
      openAPIV3Schema:
        description: A person's verdict on one held call or plan. The first verdict on a request stands.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The verdict, and the one request that it answers. Set by the approver. Cannot be updated.
            properties:
              subject:
                description: What holds the request. The approver needs the verb `approve` on it. Set by the approver.
                  Cannot be updated.
                properties:
                  kind:
                    description: 'AgentRun for a held call, RecoveryPlan for a plan, and Investigation for the investigator''s
                      call. Default: AgentRun. Set by the approver. Cannot be updated.'
                    enum:
                    - AgentRun
                    - RecoveryPlan
                    - Investigation
                    type: string
                  name:
                    description: The subject's name, in the Approval's namespace. An investigation's is its id,
                      with `-` for `_`. Set by the approver. Cannot be updated.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              request:
                description: The request's whole id, from the subject's `status.pending`. Set by the approver. Cannot
                  be updated.
                maxLength: 24
                pattern: ^req_[0-9a-f]{20}$
                type: string
              digest:
                description: The digest of the call or plan that the approver was shown, from the same place. Set
                  by the approver. Cannot be updated.
                maxLength: 64
                pattern: ^[0-9a-f]+$
                type: string
              decision:
                description: Approve lets that call or plan run once. Set by the approver. Cannot be updated.
                enum:
                - Approve
                - Deny
                type: string
              approver:
                description: The approver's user name, as `kubectl auth whoami` gives it. The API server checks
                  it. Set by the approver. Cannot be updated.
                maxLength: 4096
                minLength: 1
                type: string
              reason:
                description: Recorded, and told to the agent. Set by the approver. Cannot be updated.
                maxLength: 4096
                type: string
            required:
            - subject
            - request
            - digest
            - decision
            - approver
            type: object
            x-kubernetes-validations:
            - rule: self == oldSelf
              message: cannot change. To correct one that was not accepted, make an Approval of another name
            - rule: size(self.request) == 24
              message: is not a request's whole id. Copy it from the subject's `status.pending`
              fieldPath: .request
          status:
            description: Whether the verdict was taken, and why not. Set by the operator.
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
            type: object
        required:
        - spec
        type: object
