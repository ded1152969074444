apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: minimal}
spec:
  cidrs: [198.51.100.0/24]
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: rich}
spec:
  cidrs: [203.0.113.0/24, "2001:db8::/112"]
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 192.0.2.1}
spec:
  parentRef: {resource: nodes, name: node-1}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 192.0.2.2}
spec:
  parentRef: {group: example.com, resource: gateways, namespace: shop, name: edge}
---
apiVersion: v1
kind: Pod
metadata: {name: label-keys, labels: {app: web, track: stable, tenant: red}}
spec:
  containers: [{name: app, image: "registry.example/app:1.0"}]
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [track]}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 1
        podAffinityTerm: {topologyKey: zone, labelSelector: {}, mismatchLabelKeys: [tenant]}
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [track]}
