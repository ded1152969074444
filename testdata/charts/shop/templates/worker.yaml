apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "shop.name" . }}-worker
spec:
  replicas: {{ .Values.worker.copies }}
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      {{- with .Values.worker.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: worker
          image: {{ include "shop.image" (dict "root" . "tag" .Values.worker.tag) }}
          env:
            {{- range $name, $value := .Values.settings }}
            - name: {{ $name }}
              value: {{ $value | quote }}
            {{- end }}
