apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: disks.example.com
allowVolumeExpansion: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.shop.example.com
spec:
  group: shop.example.com
  scope: Namespaced
  names:
    kind: Queue
    plural: queues
    singular: queue
    shortNames: [qu]
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Engine, type: string, jsonPath: .spec.engine}
    - {name: Partitions, type: integer, jsonPath: .spec.partitions}
    - {name: Retention, type: string, jsonPath: .spec.retention}
    - {name: Attempts, type: integer, jsonPath: .spec.delivery.maxAttempts, priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        type: object
        description: A message queue between two of the shop's services.
        properties:
          spec:
            type: object
            required: [engine]
            properties:
              engine:
                type: string
                enum: [kafka, nats]
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: the engine is fixed once the queue exists
              partitions:
                type: integer
                minimum: 1
                default: 1
                x-kubernetes-validations:
                - rule: self >= oldSelf
                  message: partitions can be added but not removed
              retention:
                type: string
                pattern: ^[0-9]+[hd]$
                default: 24h
              delivery:
                type: object
                default: {}
                properties:
                  maxAttempts: {type: integer, minimum: 1, default: 5}
                  deadLetterQueue: {type: string}
              consumers:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    prefetch: {type: integer, default: 10}
          status:
            type: object
            properties:
              depth: {type: integer}
---
# With --as guest, you may only read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: guest
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: User, name: guest}
