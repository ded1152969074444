apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "shop.name" . }}
spec:
  rules:
    {{- range .Values.hosts }}
    - host: {{ .host }}
      http:
        paths:
          - {path: {{ .path }}, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
    {{- end }}
{{- range .Values.extraObjects }}
---
{{ toYaml . }}
{{- end }}
