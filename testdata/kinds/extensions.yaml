apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: minimal}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: rich}
webhooks:
- name: plain.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: shop, name: hook}}
  rules: [{apiGroups: [nothing.invalid], apiVersions: [v1], resources: [things], operations: [CREATE]}]
- name: tuned.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  matchPolicy: Exact
  timeoutSeconds: 2
  objectSelector: {matchLabels: {app: web}}
  clientConfig: {service: {namespace: shop, name: hook, port: 8443}}
  rules: [{apiGroups: [nothing.invalid], apiVersions: [v1], resources: [things], operations: [CREATE], scope: Namespaced}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: minimal}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: rich}
webhooks:
- name: plain.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: shop, name: hook}}
  rules: [{apiGroups: [nothing.invalid], apiVersions: [v1], resources: [things], operations: [CREATE]}]
- name: tuned.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  matchPolicy: Exact
  timeoutSeconds: 2
  objectSelector: {matchLabels: {app: web}}
  clientConfig: {service: {namespace: shop, name: hook, port: 8443}}
  rules: [{apiGroups: [nothing.invalid], apiVersions: [v1], resources: [things], operations: [CREATE], scope: Namespaced}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: minimal}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [nothing.invalid], apiVersions: [v1], resources: [things], operations: [CREATE]}]}
  validations: [{expression: "true"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: rich}
spec:
  failurePolicy: Ignore
  matchConstraints:
    matchPolicy: Exact
    resourceRules: [{apiGroups: [nothing.invalid], apiVersions: [v1], resources: [things], operations: [CREATE]}]
    excludeResourceRules: [{apiGroups: [nothing.invalid], apiVersions: [v1], resources: [things], operations: [CREATE], resourceNames: [own]}]
  variables: [{name: fine, expression: "true"}]
  validations: [{expression: variables.fine, message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: minimal}
spec:
  policyName: nothing
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: rich}
spec:
  policyName: nothing
  validationActions: [Warn]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  matchResources: {resourceRules: [{apiGroups: [nothing.invalid], apiVersions: [v1], resources: [things], operations: [CREATE]}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.minimal.example.com}
spec:
  group: minimal.example.com
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.rich.example.com}
spec:
  group: rich.example.com
  scope: Cluster
  names: {kind: Thing, plural: things, singular: item, shortNames: [thg]}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: shop, name: hook}}}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties: {spec: {type: object, default: {}, properties: {size: {type: integer, default: 0}}}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.local.example.com}
spec:
  group: local.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 10
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.remote.example.com}
spec:
  group: remote.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 10
  service: {namespace: shop, name: absent}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: minimal}
spec:
  priorityLevelConfiguration: {name: catch-all}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: rich}
spec:
  priorityLevelConfiguration: {name: catch-all}
  matchingPrecedence: 900
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects: [{kind: Group, group: {name: nobody}}]
    resourceRules: [{apiGroups: [nothing.invalid], resources: [things], verbs: [get], clusterScope: true}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: minimal}
spec:
  type: Limited
  limited: {limitResponse: {type: Reject}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: rich}
spec:
  type: Limited
  limited: {nominalConcurrencyShares: 5, limitResponse: {type: Queue, queuing: {queues: 16}}}
