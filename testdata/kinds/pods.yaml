apiVersion: v1
kind: Pod
metadata: {name: minimal}
spec:
  containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: rich
  labels: {app: web, track: stable}
  annotations: {example.com/owner: red}
  finalizers: [example.com/keep]
spec:
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  restartPolicy: OnFailure
  enableServiceLinks: false
  terminationGracePeriodSeconds: 0
  priorityClassName: system-node-critical
  nodeName: node-1
  nodeSelector: {disk: ssd}
  imagePullSecrets: [{name: registry}]
  securityContext: {runAsUser: 0}
  tolerations:
  - {key: batch, operator: Exists}
  - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 20}
  initContainers:
  - name: setup
    image: busybox
    resources: {limits: {memory: 16Mi}}
  containers:
  - name: app
    image: "registry.example:5000/app"
    imagePullPolicy: IfNotPresent
    ports:
    - {containerPort: 53}
    - {containerPort: 53, protocol: UDP}
    resources:
      limits: {cpu: "1", memory: 1Gi}
      requests: {cpu: 100m}
    env:
    - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
    livenessProbe: {httpGet: {port: 8080}, periodSeconds: 7}
    readinessProbe: {grpc: {port: 9090}}
    startupProbe: {exec: {command: ["true"]}, failureThreshold: 30}
    lifecycle:
      postStart: {httpGet: {port: 8080, path: /warm}}
      preStop: {httpGet: {port: 8080, scheme: HTTPS}}
    volumeMounts: [{name: scratch, mountPath: /tmp}]
  - name: pinned
    image: "registry.example/app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
  - name: latest-pinned
    image: "registry.example/app:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
  - {name: placeholder, image: IMAGE}
  volumes:
  - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Pod
metadata: {name: volumes}
spec:
  automountServiceAccountToken: false
  tolerations: [{operator: Exists}]
  containers: [{name: app, image: "registry.example/app:latest"}]
  volumes:
  - {name: config, configMap: {name: settings}}
  - {name: secret, secret: {secretName: keys}}
  - {name: private, secret: {secretName: keys, defaultMode: 256}}
  - {name: host, hostPath: {path: /var/log}}
  - name: info
    downwardAPI:
      items:
      - {path: name, fieldRef: {fieldPath: metadata.name}}
      - {path: cpu, resourceFieldRef: {containerName: app, resource: limits.cpu}}
  - name: all
    projected:
      sources:
      - serviceAccountToken: {path: token}
      - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
  - name: claim
    ephemeral:
      volumeClaimTemplate:
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - {name: iscsi, iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2001-04.com.example:disk", lun: 0}}
  - {name: rbd, rbd: {monitors: ["192.0.2.1:6789"], image: disk}}
  - {name: azure, azureDisk: {diskName: disk, diskURI: "https://disks.example/disk.vhd"}}
  - {name: scale, scaleIO: {gateway: "https://gateway.example", system: main, volumeName: disk, secretRef: {name: keys}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: apparmor-annotation
  annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}
spec:
  containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: v1
kind: Pod
metadata: {name: apparmor-field}
spec:
  securityContext: {appArmorProfile: {type: RuntimeDefault}}
  containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: minimal}
template:
  spec:
    containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: rich}
template:
  metadata: {labels: {app: web}}
  spec:
    # These are defaults in a Pod, but not in a template.
    enableServiceLinks: true
    serviceAccountName: default
    hostNetwork: true
    containers:
    - name: app
      image: app
      ports: [{containerPort: 80, hostPort: 80}]
      resources: {limits: {cpu: "1"}, requests: {cpu: "1"}}
