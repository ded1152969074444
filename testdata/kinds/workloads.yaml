apiVersion: v1
kind: ReplicationController
metadata: {name: minimal}
spec:
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: v1
kind: ReplicationController
metadata: {name: rich, labels: {team: red}}
spec:
  replicas: 0
  minReadySeconds: 5
  selector: {app: web}
  template:
    metadata: {labels: {app: web, track: stable}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: minimal}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: rich}
spec:
  replicas: 3
  minReadySeconds: 5
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: minimal}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: rich, labels: {app: web}}
spec:
  replicas: 3
  paused: true
  revisionHistoryLimit: 2
  strategy: {rollingUpdate: {maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {example.com/scrape: "true"}}
    spec:
      serviceAccountName: builder
      imagePullSecrets: [{name: registry}]
      containers:
      - name: app
        image: "registry.example/app:1.0"
        imagePullPolicy: Always
        ports: [{name: http, containerPort: 8080}]
        readinessProbe: {httpGet: {path: /ready, port: http}}
        resources: {requests: {cpu: 100m}}
        volumeMounts: [{name: config, mountPath: /etc/app}]
      volumes: [{name: config, configMap: {name: settings}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: spelled-defaults}
spec:
  replicas: 1
  revisionHistoryLimit: 10
  strategy: {type: RollingUpdate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      restartPolicy: Always
      serviceAccountName: builder
      serviceAccount: builder
      securityContext: {}
      containers:
      - name: app
        image: "registry.example/app:1.0"
        imagePullPolicy: IfNotPresent
        ports: [{containerPort: 80, protocol: TCP}, {containerPort: 81}]
        resources: {}
      - {name: side, image: "registry.example/side:1.0"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: recreate}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: minimal}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: rich}
spec:
  revisionHistoryLimit: 2
  updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: on-delete}
spec:
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: minimal}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: rich}
spec:
  replicas: 3
  serviceName: web
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  ordinals: {start: 1}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], storageClassName: "", resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: type-alone}
spec:
  updateStrategy: {type: RollingUpdate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: minimal}
revision: 1
data: {}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: rich, labels: {app: web}}
revision: 7
data: {spec: {template: {spec: {dnsPolicy: ClusterFirst}}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: minimal}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: rich, labels: {team: red}}
spec:
  completions: 4
  parallelism: 2
  completionMode: Indexed
  backoffLimitPerIndex: 1
  suspend: true
  podFailurePolicy:
    rules:
    - {action: FailJob, onExitCodes: {operator: In, values: [42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
  template:
    spec:
      restartPolicy: Never
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: template-labels}
spec:
  template:
    metadata: {labels: {app: web}}
    spec:
      restartPolicy: Never
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: work-queue}
spec:
  parallelism: 1
  template:
    spec:
      restartPolicy: Never
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: one-of-many}
spec:
  parallelism: 3
  completions: 1
  template:
    spec:
      restartPolicy: Never
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual}
spec:
  manualSelector: true
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      restartPolicy: Never
      containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: minimal}
spec:
  schedule: "0 3 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: rich}
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  suspend: true
  failedJobsHistoryLimit: 0
  jobTemplate:
    metadata: {labels: {app: web}}
    spec:
      backoffLimit: 6
      completions: 1
      template:
        spec:
          restartPolicy: Never
          containers: [{name: app, image: "registry.example/app:1.0"}]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: first-version}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  targetCPUUtilizationPercentage: 60
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: minimal}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: rich}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 5
  metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 80}}}]
  behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: minimal}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: rich}
spec:
  maxUnavailable: 0
  selector: {}
  unhealthyPodEvictionPolicy: AlwaysAllow
