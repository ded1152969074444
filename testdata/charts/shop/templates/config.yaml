apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "shop.name" . }}
data:
  app.ini: |
    [pool]
    size = {{ .Values.pool.size }}
    idle = {{ .Values.pool.idle }}
    [features]
    {{- range $name, $state := .Values.features }}
    {{ $name }} = {{ $state }}
    {{- end }}
  banner: |
    {{- tpl .Values.banner . | nindent 4 }}
  {{- with .Values.app }}
  app: |
    {{- toYaml . | nindent 4 }}
  {{- end }}
  chain: |
    {{- range .Values.filters }}
    use {{ .name }};
    {{- end }}
  origins: {{ join "," .Values.origins }}
  {{- if eq .Values.mode "replicated" }}
  quorum: majority
  {{- end }}
  timeout: {{ mul .Values.timeoutMinutes 60 | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "shop.name" . }}
stringData:
  password: {{ .Values.password | default (randAlphaNum 16) | quote }}
  {{- with .Values.db }}
  url: postgres://shop:{{ .login }}@db
  digest: {{ sha256sum .adminToken }}
  {{- end }}
