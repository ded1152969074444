apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: minimal}
driverName: disk.example.com
parameters: {iops: "100"}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: rich, labels: {tier: gold}}
driverName: disk.example.com
parameters: {iops: "5000", throughput: 1Gi}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: minimal}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: rich}
spec:
  selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]
  config: [{opaque: {driver: gpu.example.com, parameters: {mode: shared}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: minimal}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: rich}
spec:
  devices:
    requests:
    - {name: one, exactly: {deviceClassName: gpu}}
    - {name: all, exactly: {deviceClassName: gpu, allocationMode: All}}
    - {name: best, firstAvailable: [{name: big, deviceClassName: gpu}, {name: small, deviceClassName: slice, count: 2}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: minimal}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: rich}
spec:
  metadata: {labels: {app: web}}
  spec: {devices: {requests: [{name: one, exactly: {deviceClassName: gpu}}]}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: minimal}
spec:
  driver: gpu.example.com
  allNodes: true
  pool: {name: main, generation: 0, resourceSliceCount: 1}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: rich}
spec:
  driver: gpu.example.com
  nodeName: node-1
  pool: {name: main, generation: 3, resourceSliceCount: 1}
  devices: [{name: gpu-0, attributes: {shared: {bool: false}}, capacity: {memory: {value: 8Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: pod-resources}
spec:
  resources: {limits: {cpu: "2", memory: 1Gi}}
  containers: [{name: app, image: "registry.example/app:1.0"}]
