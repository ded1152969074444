# Edits that hold each rule of kubeops/rules to a real server, in the format of verdicts.yaml.
# Written by a model; the tests check every verdict, and `field` is model-labelled.
# A fixture may have `since` (the first minor version that holds it), `deleted` (it waits on its
# finalizers) and `unserved` (a CRD whose names clash); a case may have `subresource`.
# The tests also mutate every field of each fixture.
fixtures:
  pod:
    object:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        labels: {app: web}
        annotations: {note: first, container.apparmor.security.beta.kubernetes.io/app: runtime/default}
      spec:
        hostname: web
        activeDeadlineSeconds: 600
        nodeSelector: {disk: ssd}
        securityContext: {runAsUser: 1000, supplementalGroups: [5]}
        imagePullSecrets: [{name: pull}]
        initContainers:
        - {name: init, image: busybox, resources: {limits: {cpu: 100m}}}
        containers:
        - name: app
          image: nginx:1.27
          args: [serve, fast]
          env:
          - {name: MODE, value: prod}
          - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
          ports: [{containerPort: 80}]
          resources:
            requests: {cpu: 100m}
            limits: {cpu: '1', memory: 1Gi}
          readinessProbe: {httpGet: {port: 80}}
          livenessProbe: {grpc: {port: 81}}
        volumes:
        - {name: config, configMap: {name: settings}}
        - {name: login, secret: {secretName: login}}
        - {name: scratch, emptyDir: {}}
        - {name: logs, hostPath: {path: /var/log}}
        - name: data
          ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
        tolerations:
        - {key: dedicated, operator: Equal, value: web, effect: NoExecute, tolerationSeconds: 60}
  pod-gated:
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        automountServiceAccountToken: false
        hostNetwork: true
        schedulingGates: [{name: example.com/quota}, {name: example.com/review}]
        nodeSelector: {disk: ssd}
        containers: [{name: app, image: 'nginx:1.27', ports: [{containerPort: 80}]}]
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [east]}]}]
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, preference: {matchExpressions: [{key: fast, operator: Exists}]}}
  pod-deleted:
    deleted: true
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, finalizers: [example.com/a, example.com/b]}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: 'nginx:1.27'}]
  deployment:
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, labels: {app: web}}
      spec: &workload
        selector: {matchLabels: {app: web}}
        template: &template
          metadata: {labels: {app: web, tier: front}}
          spec: {containers: [{name: app, image: 'nginx:1.27'}]}
  daemonset:
    object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: web}, spec: *workload}
  replicaset:
    object: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: *workload}
  replicationcontroller:
    object: {apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {selector: {app: web}, template: *template}}
  statefulset:
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        serviceName: db
        selector: {matchLabels: {app: web}}
        template: *template
        volumeClaimTemplates:
        - metadata: {name: data, labels: {app: web}}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  job:
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: report}
      spec:
        manualSelector: true
        selector: {matchLabels: {app: report}}
        template: &jobTemplate
          metadata: {labels: {app: report, tier: back}}
          spec: {restartPolicy: Never, containers: [{name: app, image: 'busybox:1.36'}]}
  job-indexed:
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: report}
      spec:
        manualSelector: true
        selector: {matchLabels: {app: report}}
        template: *jobTemplate
        suspend: true
        completionMode: Indexed
        completions: 3
        parallelism: 3
        backoffLimitPerIndex: 1
        successPolicy: {rules: [{succeededCount: 1}]}
        podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}]}
  job-suspended:
    object: {apiVersion: batch/v1, kind: Job, metadata: {name: report}, spec: {suspend: true, template: *jobTemplate}}
  service:
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec:
        type: LoadBalancer
        loadBalancerClass: example.com/internal
        externalTrafficPolicy: Local
        selector: {app: web}
        ports: [{name: http, port: 80}, {name: dns, port: 53, protocol: UDP}]
  service-plain:
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
  service-headless:
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None, selector: {app: web}, ports: [{port: 80}]}}
  endpoints:
    object: {apiVersion: v1, kind: Endpoints, metadata: {name: web}, subsets: [{addresses: [{ip: 192.0.2.1, nodeName: a}], ports: [{port: 80}]}]}
  endpointslice:
    object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: web}, addressType: FQDN, endpoints: [{addresses: [a.example.com]}]}
  ipaddress:
    since: 33
    fixedName: true
    object: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 192.0.2.9}, spec: {parentRef: {resource: pods, namespace: shop, name: web}}}
  servicecidr:
    since: 33
    object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: extra}, spec: {cidrs: [198.51.100.0/24]}}
  class:
    fixedName: true
    object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: rules-growing}, provisioner: csi.example.com, allowVolumeExpansion: true, parameters: {type: ssd}}
  pvc:
    object:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        selector: {matchLabels: {disk: ssd}}
        dataSource: {kind: PersistentVolumeClaim, name: seed}
        resources: {requests: {storage: 1Gi}, limits: {storage: 5Gi}}
  pvc-bound:
    needs: [class]
    object:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {storageClassName: rules-growing, volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    status: &bound {phase: Bound, capacity: {storage: 1Gi}}
  pvc-bound-classless:
    object:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {storageClassName: '', volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    status: *bound
  pvc-annotated:
    object:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data, annotations: {volume.beta.kubernetes.io/storage-class: slow}}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  pvc-gold:
    since: 34
    object: &gold
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {volumeAttributesClassName: gold, volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    status: {phase: Bound, currentVolumeAttributesClassName: gold}
  pvc-gold-pending:
    since: 34
    object: *gold
    status: *bound
  pv:
    object:
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: disk}
      spec:
        capacity: {storage: 1Gi}
        accessModes: [ReadWriteOnce]
        claimRef: {namespace: shop, name: data}
        csi: {driver: csi.example.com, volumeHandle: vol-1, controllerExpandSecretRef: {namespace: shop, name: grow}}
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [east]}]}]}}
  pv-gold:
    since: 34
    object:
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: disk}
      spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], volumeAttributesClassName: gold, csi: {driver: csi.example.com, volumeHandle: vol-1}}
  pv-rbd:
    object:
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: disk}
      spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], rbd: {monitors: [a], image: disk}}
  csidriver:
    object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: driver}, spec: {tokenRequests: [{audience: a}]}}
  csinode:
    object:
      apiVersion: storage.k8s.io/v1
      kind: CSINode
      metadata: {name: worker}
      spec: {drivers: [{name: csi.example.com, nodeID: one, topologyKeys: [zone], allocatable: {count: 5}}]}
  csistoragecapacity:
    object: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: east}, storageClassName: fast, capacity: 1Ti, nodeTopology: {matchLabels: {zone: east}}}
  volumeattachment:
    object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: disk}, spec: {attacher: csi.example.com, nodeName: worker, source: {persistentVolumeName: disk}}}
  secret-immutable:
    object: {apiVersion: v1, kind: Secret, metadata: {name: login}, immutable: true, stringData: {user: demo}, data: {blob: AP/+gA==}}
  secret:
    object: {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {user: demo}}
  configmap-immutable:
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, immutable: true, data: {mode: prod, empty: ''}, binaryData: {blob: AP/+gA==}}
  namespace:
    object: {apiVersion: v1, kind: Namespace, metadata: {name: team}}
  node:
    object: {apiVersion: v1, kind: Node, metadata: {name: worker}, spec: {podCIDR: 10.244.1.0/24, providerID: 'example://one'}}
  resourcequota:
    object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: budget}, spec: {hard: {pods: '9'}, scopes: [NotTerminating, BestEffort]}}
  limitrange:
    object: {apiVersion: v1, kind: LimitRange, metadata: {name: sizes}, spec: {limits: [{type: Container, max: {cpu: '2'}}]}}
  clusterrolebinding:
    object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: readers}, roleRef: {kind: ClusterRole, name: reader}, subjects: [{kind: Group, name: readers}]}
  priorityclass:
    object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
  event:
    object:
      apiVersion: events.k8s.io/v1
      kind: Event
      metadata: {name: pulled, namespace: default}
      regarding: {kind: Node, name: a}
      eventTime: '2030-01-01T00:00:00.000000Z'
      action: Pull
      reason: Pulled
      note: done
      type: Normal
      reportingController: example.com/agent
      reportingInstance: one
      series: {count: 2, lastObservedTime: '2030-01-01T00:01:00.000000Z'}
  event-core:
    object: {apiVersion: v1, kind: Event, metadata: {name: pulled, namespace: default}, involvedObject: {kind: Node, name: a}, reason: Pulled, message: done, count: 1}
  csr:
    object:
      apiVersion: certificates.k8s.io/v1
      kind: CertificateSigningRequest
      metadata: {name: client}
      spec: &request
        signerName: example.com/signer
        usages: [client auth]
        request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTE1EOENBUUF3RERFS01BZ0dBMVVFQXd3QllUQXFNQVVHQXl0bGNBTWhBQjgyK1NnaVMva25ZazNrMVlnMgp5blRBQnV3NTVuYTR4N1RyVWc0eERHQWZvQUF3QlFZREsyVndBMEVBY0NtTU1WcjlhNTY3bXVRenJOQ2N3d2pHCjQwMDF2NmQ3aGtRTmhKKzR0NFVESnAzT0JmYVoxMDVjUFdwMnJXWVhwYzUwQ1JOaTZQWXd5UjU3cTMvbkNBPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
  csr-issued:
    object: {apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, metadata: {name: client}, spec: *request}
    status:
      certificate: &certificate LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJMRENCMzZBREFnRUNBaFFNdzFlamdSUVQzYm44bnduUDhTOFBWWGRvQkRBRkJnTXJaWEF3RERFS01BZ0cKQTFVRUF3d0JZVEFlRncweU5qRXlNalV4TVRReE1qaGFGdzB5TnpBeE1qUXhNVFF4TWpoYU1Bd3hDakFJQmdOVgpCQU1NQVdFd0tqQUZCZ01yWlhBRElRRHd5d3RKdUlGaFFwSVpNQ2dtZHFxVWcwTVUxMFN0Q2RNQlVIV1RSemdFCmo2TlRNRkV3SFFZRFZSME9CQllFRkpPWHNSR21FUUxMbGVSRHpvU2F2bTRLcW9CVk1COEdBMVVkSXdRWU1CYUEKRkpPWHNSR21FUUxMbGVSRHpvU2F2bTRLcW9CVk1BOEdBMVVkRXdFQi93UUZNQU1CQWY4d0JRWURLMlZ3QTBFQQp5SVJDRnFubUtHQjA0WlNlR2N0VlRmMTlVMWVUMXNEN0J4SDlwNjVqRHI3L2Y1MEpaWmgzbzZ5bnlnUkRxaXZ2CnZUdzQzcnVFMlRnUUpSbXdqcU1IQWc9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  resourceclaim:
    since: 34
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: gpu}
      spec: &devices
        devices:
          requests:
          - {name: one, exactly: {deviceClassName: gpu}}
          - {name: two, firstAvailable: [{name: big, deviceClassName: gpu}]}
  resourceclaimtemplate:
    since: 34
    object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpu}, spec: {metadata: {labels: {a: b}}, spec: *devices}}
  resourceslice:
    since: 34
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceSlice
      metadata: {name: gpus}
      spec: {driver: gpu.example.com, nodeName: worker, pool: {name: main, generation: 1, resourceSliceCount: 1}, devices: [{name: first}]}
  deviceclass:
    since: 34
    object: {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {selectors: [{cel: {expression: 'true'}}]}}
  lease:
    object: {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: lock}, spec: {holderIdentity: a}}
  hpa:
    object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5}}
  pdb:
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1}}
  ingress:
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
  flowschema:
    object: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, metadata: {name: slow}, spec: {priorityLevelConfiguration: {name: slow}}}
  prioritylevel:
    object: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, metadata: {name: slow}, spec: {type: Limited, limited: {limitResponse: {type: Reject}}}}
  admissionpolicy:
    object:
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: unbound}
      spec:
        matchConstraints: {resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [things]}]}
        validations: [{expression: 'true'}]
  apiservice:
    fixedName: true
    object: {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.local.example.com}, spec: {group: local.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10}}
  crd-plain:
    fixedName: true
    object:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: notes.rules.example.com}
      spec:
        group: rules.example.com
        scope: Namespaced
        names: {plural: notes, kind: Note}
        versions:
        - {name: v1, served: true, storage: true, schema: &open {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
        - {name: v2, served: true, storage: false, schema: *open}
  crd-clashing:
    needs: [crd-plain]
    fixedName: true
    unserved: true
    object:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: memos.rules.example.com}
      spec:
        group: rules.example.com
        scope: Namespaced
        names: {plural: memos, kind: Note}
        versions: [{name: v1, served: true, storage: true, schema: *open}]
  note:
    needs: [crd-plain]
    object: {apiVersion: rules.example.com/v1, kind: Note, metadata: {name: first}, status: {read: false}}
  crd-queue:
    fixedName: true
    object:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: queues.rules.example.com}
      spec:
        group: rules.example.com
        scope: Namespaced
        names: {plural: queues, kind: Queue}
        versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              x-kubernetes-validations:
              - {rule: 'has(self.spec) == has(oldSelf.spec) && self.metadata.name == oldSelf.metadata.name', message: spec must stay}
              properties:
                status:
                  type: object
                  properties:
                    id: &fixed {type: string, maxLength: 32, x-kubernetes-validations: [{rule: self == oldSelf}]}
                spec:
                  type: object
                  x-kubernetes-validations:
                  - {rule: self.dead__dash__letter == oldSelf.dead__dash__letter, message: dead-letter is immutable}
                  - {rule: self.__namespace__ == oldSelf.__namespace__, message: namespace is immutable}
                  - {rule: 'self.tags[''a.b''] == oldSelf.tags[''a.b'']', fieldPath: '.tags[''a.b'']', message: this tag is immutable}
                  required: [dead-letter, namespace, tags]
                  properties:
                    dead-letter: &text {type: string, maxLength: 32}
                    namespace: *text
                    note: *text
                    tags: {type: object, minProperties: 2, maxProperties: 2, additionalProperties: *text}
                    mode: {type: string, maxLength: 32, default: fifo, x-kubernetes-validations: [{rule: self == oldSelf}]}
                    ratio: {type: number, x-kubernetes-validations: [{rule: self / 2.0 <= oldSelf, message: ratio can at most double}]}
                    expires: {type: string, format: date-time, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                    keep: {type: string, format: duration, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                    port: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: self == oldSelf}]}
                    size: {type: string, maxLength: 32, x-kubernetes-validations: [{rule: '!isQuantity(self) || !isQuantity(oldSelf) || quantity(self).compareTo(quantity(oldSelf)) >= 0'}]}
                    shards:
                      type: integer
                      x-kubernetes-validations:
                      - {rule: '!oldSelf.hasValue() || self >= oldSelf.value()', optionalOldSelf: true}
                      - {rule: 'self <= 64 || oldSelf.orValue(0) > 64', optionalOldSelf: true, message: at most 64 shards}
                    routes:
                      type: array
                      maxItems: 8
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name, zone]
                      x-kubernetes-validations: [{rule: self == oldSelf}]
                      items:
                        type: object
                        required: [name]
                        properties: {name: *text, zone: {type: string, maxLength: 32, default: east}, weight: {type: integer}}
                    steps: {type: array, maxItems: 8, items: *text, x-kubernetes-validations: [{rule: self == oldSelf}]}
  queue:
    needs: [crd-queue]
    object:
      apiVersion: rules.example.com/v1
      kind: Queue
      metadata: {name: orders}
      spec:
        dead-letter: lost
        namespace: shop
        note: first
        tags: {a.b: one, other: two}
        ratio: 1
        expires: '2030-01-01T12:00:00Z'
        keep: 90m
        port: 80
        size: 1Gi
        shards: 4
        routes: [{name: a, weight: 1}, {name: b, weight: 2}]
        steps: [first, second]
    status: {id: one}
cases:
- id: uid
  fixture: secret
  edit:
  - {set: [metadata, uid], to: other}
  verdict: immutable
  field: metadata.uid
- id: creation-time
  fixture: secret
  edit:
  - {set: [metadata, creationTimestamp], to: '2020-01-01T00:00:00Z'}
  verdict: ignored
  field: metadata.creationTimestamp
- id: creation-time-null
  fixture: secret
  edit:
  - {set: [metadata, creationTimestamp], to: null}
  verdict: accepted
- id: generation
  fixture: deployment
  edit:
  - {set: [metadata, generation], to: 7}
  verdict: ignored
  field: metadata.generation
- id: deletion-time
  fixture: secret
  edit:
  - {set: [metadata, deletionTimestamp], to: '2040-01-01T00:00:00Z'}
  verdict: immutable
  field: metadata.deletionTimestamp
- id: deletion-grace
  fixture: secret
  edit:
  - {set: [metadata, deletionGracePeriodSeconds], to: 5}
  verdict: immutable
  field: metadata.deletionGracePeriodSeconds
- id: finalizer-add
  fixture: secret
  edit:
  - {set: [metadata, finalizers], to: [example.com/a]}
  verdict: accepted
- id: undelete
  fixture: pod-deleted
  edit:
  - {delete: [metadata, deletionTimestamp]}
  verdict: ignored
  field: metadata.deletionTimestamp
- id: deleted-grace
  fixture: pod-deleted
  edit:
  - {set: [metadata, deletionGracePeriodSeconds], to: 500}
  verdict: immutable
  field: metadata.deletionGracePeriodSeconds
- id: deleted-finalizer-add
  fixture: pod-deleted
  edit:
  - {append: [metadata, finalizers], item: example.com/c}
  verdict: immutable
  field: metadata.finalizers
- id: deleted-finalizer-remove
  fixture: pod-deleted
  edit:
  - {delete: [metadata, finalizers, 0]}
  verdict: accepted
- id: status-without-subresource
  fixture: note
  edit:
  - {set: [status, read], to: true}
  verdict: accepted
- id: status-explicit-zero
  fixture: deployment
  edit:
  - {set: [status, replicas], to: 0}
  verdict: accepted
- id: status-through-status
  fixture: deployment
  subresource: status
  edit:
  - {set: [status, replicas], to: 7}
  verdict: accepted
- id: status-spec
  fixture: deployment
  subresource: status
  edit:
  - {set: [spec, replicas], to: 7}
  verdict: ignored
  field: spec.replicas
- id: status-deployment-label
  fixture: deployment
  subresource: status
  edit:
  - {set: [metadata, labels, app], to: other}
  verdict: ignored
  field: metadata.labels
- id: status-pod-label
  fixture: pod
  subresource: status
  edit:
  - {set: [metadata, labels, app], to: other}
  verdict: accepted
- id: resize-pod-cpu
  fixture: pod
  subresource: resize
  edit:
  - {set: [spec, containers, 0, resources, limits, cpu], to: '2'}
  verdict: accepted
  differsOn: {"1.30": unavailable}
- id: resize-pod-label
  fixture: pod
  subresource: resize
  edit:
  - {set: [metadata, labels, app], to: other}
  verdict: ignored
  field: metadata.labels
  differsOn: {"1.30": unavailable}
- id: status-pod-owner
  fixture: pod
  subresource: status
  edit:
  - {set: [metadata, ownerReferences], to: [{apiVersion: v1, kind: Node, name: a, uid: b}]}
  verdict: ignored
  field: metadata.ownerReferences
- id: status-custom-annotation
  fixture: queue
  subresource: status
  edit:
  - {set: [metadata, annotations, note], to: hello}
  verdict: ignored
  field: metadata.annotations
- id: status-custom-spec
  fixture: queue
  subresource: status
  edit:
  - {set: [spec, mode], to: lifo}
  verdict: ignored
  field: spec.mode
- id: status-custom-transition
  fixture: queue
  subresource: status
  edit:
  - {set: [status, id], to: two}
  verdict: immutable
  field: status.id
- id: status-custom-on-main
  fixture: queue
  edit:
  - {set: [status, id], to: two}
  verdict: ignored
  field: status.id
- id: scale-replicas
  fixture: deployment
  subresource: scale
  edit:
  - {set: [spec, replicas], to: 4}
  verdict: accepted
- id: scale-status
  fixture: deployment
  subresource: scale
  edit:
  - {set: [status, replicas], to: 4}
  verdict: ignored
  field: status.replicas
- id: pod-env
  fixture: pod
  edit:
  - {set: [spec, containers, 0, env, 0, value], to: dev}
  verdict: immutable
  field: 'spec.containers[0].env[0].value'
- id: pod-sidecar
  fixture: pod
  edit:
  - {append: [spec, containers], item: {name: proxy, image: 'envoy:1'}}
  verdict: immutable
  field: spec.containers
- id: pod-same-quantity
  fixture: pod
  edit:
  - {set: [spec, containers, 0, resources, limits, memory], to: '1073741824'}
  - {set: [spec, containers, 0, resources, limits, cpu], to: 1000m}
  verdict: accepted
- id: pod-zero-values
  fixture: pod
  edit:
  - {set: [spec, hostPID], to: false}
  - {set: [spec, hostAliases], to: []}
  - {set: [spec, subdomain], to: ''}
  verdict: accepted
- id: pod-explicit-false
  fixture: pod
  edit:
  - {set: [spec, shareProcessNamespace], to: false}
  verdict: immutable
  field: spec.shareProcessNamespace
- id: pod-default-removed
  fixture: pod
  edit:
  - {delete: [spec, dnsPolicy]}
  - {delete: [spec, containers, 0, imagePullPolicy]}
  - {delete: [spec, containers, 0, resources, requests, memory]}
  verdict: accepted
- id: pod-memory
  fixture: pod
  edit:
  - {set: [spec, containers, 0, resources, limits, memory], to: 2Gi}
  verdict: immutable
  field: 'spec.containers[0].resources.limits.memory'
- id: pod-ephemeral
  fixture: pod
  edit:
  - {set: [spec, ephemeralContainers], to: [{name: debug, image: busybox}]}
  verdict: immutable
  field: spec.ephemeralContainers
- id: pod-priority
  fixture: pod
  edit:
  - {set: [spec, priority], to: 5}
  verdict: immutable
  field: spec.priority
- id: pod-deadline-lower
  fixture: pod
  edit:
  - {set: [spec, activeDeadlineSeconds], to: 60}
  verdict: accepted
- id: pod-default-toleration
  fixture: pod
  edit:
  - {set: [spec, tolerations], to: [{operator: Exists}, {key: dedicated, operator: Equal, value: web, effect: NoExecute}]}
  verdict: immutable
  field: spec.tolerations
- id: pod-apparmor
  fixture: pod
  edit:
  - {set: [metadata, annotations, container.apparmor.security.beta.kubernetes.io/app], to: unconfined}
  verdict: immutable
  field: metadata.annotations
- id: pod-gated-term-narrow
  fixture: pod-gated
  edit:
  - {append: [spec, affinity, nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution, nodeSelectorTerms, 0, matchExpressions], item: {key: fast, operator: Exists}}
  verdict: accepted
- id: pod-gated-term-add
  fixture: pod-gated
  edit:
  - {append: [spec, affinity, nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution, nodeSelectorTerms], item: {matchExpressions: [{key: fast, operator: Exists}]}}
  verdict: immutable
  field: spec.affinity.nodeAffinity
- id: pod-gated-pod-affinity
  fixture: pod-gated
  edit:
  - {set: [spec, affinity, podAffinity, requiredDuringSchedulingIgnoredDuringExecution], to: [{topologyKey: zone}]}
  verdict: immutable
  field: spec.affinity.podAffinity
- id: daemonset-generation
  fixture: daemonset
  edit:
  - {set: [metadata, annotations, deprecated.daemonset.template.generation], to: '9'}
  verdict: ignored
  field: metadata.annotations
- id: statefulset-policy
  fixture: statefulset
  edit:
  - {set: [spec, podManagementPolicy], to: Parallel}
  verdict: immutable
  field: spec.podManagementPolicy
- id: statefulset-claim-grow
  fixture: statefulset
  edit:
  - {set: [spec, volumeClaimTemplates, 0, spec, resources, requests, storage], to: 2Gi}
  verdict: immutable
  field: 'spec.volumeClaimTemplates[0].spec.resources.requests.storage'
- id: statefulset-claim-retyped
  fixture: statefulset
  edit:
  - {set: [spec, volumeClaimTemplates], to: [{metadata: {name: data, labels: {app: web}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]}
  verdict: accepted
- id: job-completions
  fixture: job
  edit:
  - {set: [spec, completions], to: 2}
  verdict: immutable
  field: spec.completions
- id: job-indexed-completions
  fixture: job-indexed
  edit:
  - {set: [spec, completions], to: 5}
  verdict: immutable
  field: spec.completions
- id: job-suspended-image
  fixture: job-suspended
  edit:
  - {set: [spec, template, spec, containers, 0, image], to: 'busybox:1.37'}
  verdict: immutable
  field: 'spec.template.spec.containers[0].image'
- id: job-suspended-affinity
  fixture: job-suspended
  edit:
  - {set: [spec, template, spec, affinity, nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution, nodeSelectorTerms], to: [{matchExpressions: [{key: fast, operator: Exists}]}]}
  verdict: accepted
- id: job-suspended-name-label
  fixture: job-suspended
  edit:
  - {set: [spec, template, metadata, labels, job-name], to: other}
  verdict: immutable
  field: spec.template.metadata.labels.job-name
- id: job-manual-name-label
  fixture: job-indexed
  edit:
  - {set: [spec, template, metadata, labels, job-name], to: other}
  verdict: accepted
- id: service-ips
  fixture: service-plain
  edit:
  - {set: [spec, clusterIPs], to: [None]}
  verdict: immutable
  field: spec.clusterIPs
- id: service-to-external
  fixture: service-plain
  edit:
  - {set: [spec, type], to: ExternalName}
  - {set: [spec, externalName], to: db.example.com}
  - {delete: [spec, clusterIP]}
  - {delete: [spec, clusterIPs]}
  - {delete: [spec, ipFamilies]}
  - {delete: [spec, ipFamilyPolicy]}
  verdict: accepted
- id: service-family
  fixture: service-plain
  edit:
  - {set: [spec, ipFamilies], to: [IPv6]}
  verdict: immutable
  field: spec.ipFamilies
- id: service-node-port-remove
  fixture: service
  edit:
  - {delete: [spec, ports, 0, nodePort]}
  verdict: ignored
  field: 'spec.ports[0].nodePort'
- id: service-node-port-free
  fixture: service
  edit:
  - {set: [spec, allocateLoadBalancerNodePorts], to: false}
  - {delete: [spec, ports, 0, nodePort]}
  verdict: accepted
- id: service-health-port-remove
  fixture: service
  edit:
  - {delete: [spec, healthCheckNodePort]}
  verdict: ignored
  field: spec.healthCheckNodePort
- id: service-health-port-free
  fixture: service
  edit:
  - {set: [spec, externalTrafficPolicy], to: Cluster}
  - {delete: [spec, healthCheckNodePort]}
  verdict: accepted
- id: endpointslice-type
  fixture: endpointslice
  edit:
  - {set: [addressType], to: IPv4}
  - {set: [endpoints, 0, addresses], to: [192.0.2.1]}
  verdict: immutable
  field: addressType
- id: endpointslice-topology
  fixture: endpointslice
  edit:
  - {set: [endpoints, 0, deprecatedTopology, rack], to: one}
  verdict: ignored
  field: 'endpoints[0].deprecatedTopology'
- id: ipaddress-parent
  fixture: ipaddress
  edit:
  - {set: [spec, parentRef, name], to: other}
  verdict: immutable
  field: spec.parentRef.name
- id: servicecidr-change
  fixture: servicecidr
  edit:
  - {set: [spec, cidrs], to: [203.0.113.0/24]}
  verdict: immutable
  field: spec.cidrs
- id: servicecidr-dual-stack
  fixture: servicecidr
  edit:
  - {append: [spec, cidrs], item: '2001:db8::/112'}
  verdict: accepted
- id: pvc-volume-name
  fixture: pvc
  edit:
  - {set: [spec, volumeName], to: disk}
  verdict: accepted
- id: pvc-grow
  fixture: pvc-bound
  edit:
  - {set: [spec, resources, requests, storage], to: 2Gi}
  verdict: accepted
- id: pvc-classless-grow
  fixture: pvc-bound-classless
  edit:
  - {set: [spec, resources, requests, storage], to: 2Gi}
  verdict: immutable
  field: spec.resources.requests.storage
- id: pvc-annotated-other-class
  fixture: pvc-annotated
  edit:
  - {set: [spec, storageClassName], to: fast}
  verdict: immutable
  field: spec.storageClassName
- id: pvc-annotation-change
  fixture: pvc-annotated
  edit:
  - {set: [metadata, annotations, volume.beta.kubernetes.io/storage-class], to: fast}
  verdict: immutable
  field: metadata.annotations
- id: pvc-annotation-moves
  fixture: pvc-annotated
  edit:
  - {set: [spec, storageClassName], to: slow}
  - {delete: [metadata, annotations, volume.beta.kubernetes.io/storage-class]}
  verdict: accepted
- id: pvc-attributes-remove
  fixture: pvc-gold
  edit:
  - {delete: [spec, volumeAttributesClassName]}
  verdict: immutable
  field: spec.volumeAttributesClassName
- id: pvc-attributes-cancel
  fixture: pvc-gold-pending
  edit:
  - {delete: [spec, volumeAttributesClassName]}
  verdict: accepted
- id: pv-expand-secret-change
  fixture: pv
  edit:
  - {set: [spec, csi, controllerExpandSecretRef, name], to: other}
  verdict: immutable
  field: spec.csi.controllerExpandSecretRef.name
- id: pv-expand-secret-set
  fixture: pv-gold
  edit:
  - {set: [spec, csi, controllerExpandSecretRef], to: {namespace: shop, name: grow}}
  verdict: accepted
- id: pv-stable-label
  fixture: pv
  edit:
  - {set: [spec, nodeAffinity, required, nodeSelectorTerms, 0, matchExpressions, 0, key], to: topology.kubernetes.io/zone}
  verdict: accepted
- id: pv-attributes-remove
  fixture: pv-gold
  edit:
  - {delete: [spec, volumeAttributesClassName]}
  verdict: immutable
  field: spec.volumeAttributesClassName
- id: pv-attributes-change
  fixture: pv-gold
  edit:
  - {set: [spec, volumeAttributesClassName], to: silver}
  verdict: accepted
- id: csinode-id
  fixture: csinode
  edit:
  - {set: [spec, drivers, 0, nodeID], to: two}
  verdict: immutable
  field: 'spec.drivers[0].nodeID'
- id: csinode-driver-add
  fixture: csinode
  edit:
  - {append: [spec, drivers], item: {name: other.example.com, nodeID: one}}
  verdict: accepted
- id: capacity-class
  fixture: csistoragecapacity
  edit:
  - {set: [storageClassName], to: slow}
  verdict: immutable
  field: storageClassName
- id: attachment-node
  fixture: volumeattachment
  edit:
  - {set: [spec, nodeName], to: other}
  verdict: immutable
  field: spec.nodeName
- id: secret-type
  fixture: secret
  edit:
  - {set: [type], to: example.com/login}
  verdict: immutable
  field: type
- id: secret-frozen-value
  fixture: secret-immutable
  edit:
  - {set: [stringData, user], to: other}
  verdict: immutable
  field: stringData.user
- id: secret-frozen-respelled
  fixture: secret-immutable
  edit:
  - {delete: [stringData, user]}
  - {set: [data, user], to: ZGVtbw==}
  verdict: accepted
- id: node-cidr
  fixture: node
  edit:
  - {set: [spec, podCIDR], to: 10.244.2.0/24}
  verdict: immutable
  field: spec.podCIDR
- id: node-second-cidr
  fixture: node
  edit:
  - {append: [spec, podCIDRs], item: '2001:db8::/64'}
  verdict: immutable
  field: spec.podCIDRs
- id: node-external-id
  fixture: node
  edit:
  - {set: [spec, externalID], to: one}
  verdict: immutable
  field: spec.externalID
- id: quota-scope-order
  fixture: resourcequota
  edit:
  - {set: [spec, scopes], to: [BestEffort, NotTerminating]}
  verdict: accepted
- id: event-note
  fixture: event
  edit:
  - {set: [note], to: other}
  verdict: immutable
  field: note
- id: event-core-message
  fixture: event-core
  edit:
  - {set: [message], to: other}
  verdict: accepted
- id: csr-usages
  fixture: csr
  edit:
  - {set: [spec, usages], to: [server auth]}
  verdict: ignored
  field: spec.usages
- id: csr-issue
  fixture: csr
  subresource: status
  edit:
  - {set: [status, certificate], to: *certificate}
  verdict: accepted
- id: csr-withdraw
  fixture: csr-issued
  subresource: status
  edit:
  - {delete: [status, certificate]}
  verdict: immutable
  field: status.certificate
- id: claim-class
  fixture: resourceclaim
  edit:
  - {set: [spec, devices, requests, 0, exactly, deviceClassName], to: other}
  verdict: immutable
  field: spec.devices
- id: slice-pool
  fixture: resourceslice
  edit:
  - {set: [spec, pool, name], to: other}
  verdict: immutable
  field: spec.pool.name
- id: crd-unstored-version
  fixture: crd-plain
  edit:
  - {delete: [spec, versions, 1]}
  verdict: accepted
- id: crd-unestablished-scope
  fixture: crd-clashing
  edit:
  - {set: [spec, scope], to: Cluster}
  verdict: accepted
- id: queue-escaped
  fixture: queue
  edit:
  - {set: [spec, dead-letter], to: other}
  - {set: [spec, note], to: second}
  verdict: immutable
  field: spec.dead-letter
- id: queue-reserved-word
  fixture: queue
  edit:
  - {set: [spec, namespace], to: other}
  verdict: immutable
  field: spec.namespace
- id: queue-field-path
  fixture: queue
  edit:
  - {set: [spec, tags, a.b], to: two}
  - {set: [spec, tags, other], to: three}
  verdict: immutable
  field: 'spec.tags["a.b"]'
- id: queue-default-removed
  fixture: queue
  edit:
  - {delete: [spec, mode]}
  - {delete: [spec, routes, 0, zone]}
  verdict: accepted
- id: queue-number
  fixture: queue
  edit:
  - {set: [spec, ratio], to: 3}
  verdict: immutable
  field: spec.ratio
- id: queue-time-zone
  fixture: queue
  edit:
  - {set: [spec, expires], to: '2030-01-01T08:00:00-05:00'}
  verdict: accepted
- id: queue-time-earlier
  fixture: queue
  edit:
  - {set: [spec, expires], to: '2030-01-01T13:00:00+05:00'}
  verdict: immutable
  field: spec.expires
- id: queue-duration-longer
  fixture: queue
  edit:
  - {set: [spec, keep], to: 2h}
  verdict: accepted
- id: queue-size-grow
  fixture: queue
  edit:
  - {set: [spec, size], to: 1025Mi}
  verdict: accepted
- id: queue-size-shrink
  fixture: queue
  edit:
  - {set: [spec, size], to: 900Mi}
  verdict: immutable
  field: spec.size
- id: queue-optional
  fixture: queue
  edit:
  - {set: [spec, shards], to: 2}
  verdict: immutable
  field: spec.shards
- id: queue-ratchet
  fixture: queue
  edit:
  - {set: [spec, shards], to: 65}
  verdict: invalid
  field: spec.shards
- id: queue-keyed-order
  fixture: queue
  edit:
  - {set: [spec, routes], to: [{name: b, weight: 2}, {name: a, weight: 1}]}
  verdict: accepted
- id: queue-atomic-order
  fixture: queue
  edit:
  - {set: [spec, steps], to: [second, first]}
  verdict: immutable
  field: spec.steps
