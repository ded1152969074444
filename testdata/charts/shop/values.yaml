global:
  registry: ""
image:
  registry: registry.example
  repository: shop/web
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
copies: 1
history: 1
level: info
format: json
maxBody: 1024
timeoutMinutes: 2
worker:
  copies: 1
  tag: ""
resources:
  limits: {cpu: 500m, memory: 128Mi}
podAnnotations: {}
nodeSelector: {}
tolerations:
  - {key: spot, operator: Exists}
extraArgs: []
extraEnv: []
settings:
  REGION: eu
hosts:
  - {host: shop.example, path: /}
metrics:
  enabled: false
  port: 9090
probe:
  enabled: true
pool:
  size: 1
  idle: 1
features:
  cart: "on"
banner: |
  Welcome to {{ .Release.Name }}.
  We are open.
  Come in.
filters: [{name: auth}, {name: gzip}]
origins: [a.example, b.example]
mode: single
extraObjects: []
password: ""
sessions:
  enabled: true
