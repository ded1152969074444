apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  memory: {{ .Values.memory }}mb
  zone: {{ .Values.global.zone | default "any" }}
