apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: minimal}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: rich}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  storageClassName: ""
  volumeMode: Block
  volumeName: disk-1
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: clone}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  dataSource: {kind: PersistentVolumeClaim, name: data}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: clone-by-ref}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  dataSourceRef: {kind: PersistentVolumeClaim, name: data}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: populated}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  dataSourceRef: {apiGroup: example.com, kind: Backup, name: monday}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: minimal}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  hostPath: {path: /data}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: rich}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  persistentVolumeReclaimPolicy: Delete
  volumeMode: Block
  claimRef: {namespace: shop, name: data}
  rbd: {monitors: ["192.0.2.1:6789"], image: disk}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: minimal}
provisioner: example.com/disk
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: rich}
provisioner: example.com/disk
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: false
parameters: {type: ssd}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: minimal}
spec: {}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: rich}
spec:
  attachRequired: false
  podInfoOnMount: true
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent, Ephemeral]
  tokenRequests: [{audience: ""}]
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: minimal}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: rich}
spec:
  drivers: [{name: disk.example.com, nodeID: n1, allocatable: {count: 0}}]
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: minimal}
storageClassName: fast
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: rich}
storageClassName: fast
capacity: 1Ti
nodeTopology: {}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: minimal}
spec:
  attacher: disk.example.com
  nodeName: node-1
  source: {persistentVolumeName: disk-1}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: rich}
spec:
  attacher: disk.example.com
  nodeName: node-1
  source:
    inlineVolumeSpec: {accessModes: [ReadWriteOnce], csi: {driver: disk.example.com, volumeHandle: d1}}
