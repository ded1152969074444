apiVersion: v1
kind: Service
metadata: {name: minimal}
spec:
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: rich}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  internalTrafficPolicy: Local
  sessionAffinity: ClientIP
  ipFamilyPolicy: PreferDualStack
  selector: {app: web}
  ports:
  - {name: tcp, port: 53, targetPort: 1053}
  - {name: udp, port: 53, protocol: UDP, targetPort: dns}
---
apiVersion: v1
kind: Service
metadata: {name: node-port}
spec:
  type: NodePort
  selector: {app: web}
  ports: [{port: 80, protocol: TCP, targetPort: 80, nodePort: 30007}]
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec:
  clusterIP: None
  selector: {app: web}
---
apiVersion: v1
kind: Service
metadata: {name: headless-manual}
spec:
  clusterIP: None
---
apiVersion: v1
kind: Service
metadata: {name: external-name}
spec:
  type: ExternalName
  externalName: db.example
---
apiVersion: v1
kind: Service
metadata: {name: external-ip}
spec:
  externalIPs: [192.0.2.7]
  selector: {app: web}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: Endpoints
metadata: {name: minimal}
---
apiVersion: v1
kind: Endpoints
metadata: {name: rich}
subsets:
- addresses: [{ip: 192.0.2.1}]
  ports: [{port: 80}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: minimal}
addressType: IPv4
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: rich}
addressType: IPv4
endpoints:
- {addresses: [192.0.2.1]}
- {addresses: [192.0.2.2], conditions: {ready: false}}
ports: [{port: 80}, {name: dns, port: 53, protocol: UDP}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: minimal}
spec:
  defaultBackend: {service: {name: web, port: {number: 80}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: rich}
spec:
  ingressClassName: edge
  tls: [{hosts: [web.example], secretName: web}]
  rules:
  - host: web.example
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: minimal}
spec:
  controller: example.com/edge
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: rich}
spec:
  controller: example.com/edge
  parameters: {apiGroup: example.com, kind: Edge, name: main}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: minimal}
spec:
  podSelector: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: rich}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress:
  - from: [{namespaceSelector: {}}]
    ports: [{port: 80}, {port: 53, protocol: UDP}]
  egress: [{}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-all}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
