apiVersion: v1
kind: ConfigMap
metadata: {name: minimal}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rich, labels: {app: web}}
immutable: false
data: {empty: "", app.ini: "a = 1\n"}
binaryData: {logo: AAEC}
---
apiVersion: v1
kind: Secret
metadata: {name: minimal}
data: {password: c2FtcGxl}
---
apiVersion: v1
kind: Secret
metadata: {name: rich}
type: kubernetes.io/basic-auth
immutable: true
data: {username: c2FtcGxl, password: c2FtcGxl}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: minimal}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: rich}
automountServiceAccountToken: false
imagePullSecrets: [{name: registry}]
secrets: [{name: keys}]
---
apiVersion: v1
kind: Namespace
metadata: {name: minimal}
---
apiVersion: v1
kind: Namespace
metadata: {name: rich, labels: {team: red}}
spec: {finalizers: [example.com/keep]}
---
apiVersion: v1
kind: Node
metadata: {name: minimal}
---
apiVersion: v1
kind: Node
metadata: {name: rich, labels: {disk: ssd}}
spec:
  unschedulable: true
  podCIDR: 10.244.1.0/24
  providerID: "example://n1"
  taints: [{key: batch, effect: NoSchedule}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: minimal}
---
apiVersion: v1
kind: LimitRange
metadata: {name: rich}
spec:
  limits:
  - type: Container
    max: {cpu: "2", memory: 1Gi}
    min: {ephemeral-storage: 1Mi}
    default: {memory: 256Mi}
  - {type: PersistentVolumeClaim, max: {storage: 1Ti}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: minimal}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: rich}
spec:
  hard: {pods: "0"}
  scopes: [Terminating]
---
apiVersion: v1
kind: Event
metadata: {name: minimal, namespace: default}
involvedObject: {kind: Node, name: node-1}
---
apiVersion: v1
kind: Event
metadata: {name: rich, namespace: default}
involvedObject: {kind: Pod, namespace: default, name: web}
reason: Pulled
message: done
type: Normal
count: 2
source: {component: sample}
firstTimestamp: "2031-04-05T06:07:08Z"
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: minimal, namespace: default}
eventTime: "2031-04-05T06:07:08.000000Z"
reportingController: example.com/sample
reportingInstance: one
action: Pull
reason: Pulled
type: Normal
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: rich, namespace: default}
eventTime: "2031-04-05T06:07:08.000000Z"
reportingController: example.com/sample
reportingInstance: one
action: Pull
reason: Pulled
type: Normal
note: done
regarding: {kind: Pod, namespace: default, name: web}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: minimal}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: rich}
spec:
  holderIdentity: one
  leaseDurationSeconds: 15
  leaseTransitions: 0
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: minimal}
value: 0
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: rich}
value: 1000
preemptionPolicy: Never
description: batch work
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: minimal}
handler: runc
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: rich}
handler: kata
overhead: {podFixed: {cpu: 250m}}
scheduling: {nodeSelector: {runtime: kata}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: minimal}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: rich}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: minimal}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nothing}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: rich}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nothing}
subjects:
- {kind: User, name: on-call}
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: on-call}
- {kind: ServiceAccount, name: builder, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: minimal}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rich}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: minimal}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nothing}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rich}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nothing}
subjects:
- {kind: User, name: on-call}
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: on-call}
- {kind: ServiceAccount, name: builder, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: aggregated}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {example.com/part: "true"}}]}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: minimal}
spec:
  signerName: example.com/signer
  usages: [client auth]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUU1FUUNBUUF3RVRFUE1BMEdBMVVFQXd3R2MyRnRjR3hsTUNvd0JRWURLMlZ3QXlFQUJ5T0plNlJtV294aQpzVkFQOGxob1BzeEF4MDZLYkJwRldwUXcyRmxCLzZtZ0FEQUZCZ01yWlhBRFFRQ3I2N3VLVEt4eWhYYjNTTGZ5CnlnaHduZlhRdnpPMUdUcENjTFZFeGNQMkVRa3dnZ2t4ekxuZkZtR3hYbG9UbzZKa0FMbkhzc3lyclRwQkcweXcKUjVnTAotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: rich}
spec:
  signerName: example.com/signer
  usages: [client auth, digital signature]
  expirationSeconds: 3600
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUU1FUUNBUUF3RVRFUE1BMEdBMVVFQXd3R2MyRnRjR3hsTUNvd0JRWURLMlZ3QXlFQUJ5T0plNlJtV294aQpzVkFQOGxob1BzeEF4MDZLYkJwRldwUXcyRmxCLzZtZ0FEQUZCZ01yWlhBRFFRQ3I2N3VLVEt4eWhYYjNTTGZ5CnlnaHduZlhRdnpPMUdUcENjTFZFeGNQMkVRa3dnZ2t4ekxuZkZtR3hYbG9UbzZKa0FMbkhzc3lyclRwQkcweXcKUjVnTAotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
