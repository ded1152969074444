{{- if not (has .Values.format (list "json" "text" "logfmt")) }}{{ fail "format must be json, text or logfmt" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "shop.name" . }}
spec:
  replicas: {{ .Values.copies }}
  revisionHistoryLimit: {{ .Values.history }}
  minReadySeconds: {{ .Values.settle | default 5 | int }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations:
        team: shop
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      terminationGracePeriodSeconds: 30
      {{- with .Values.scheduling }}
      {{- with .class }}
      priorityClassName: {{ . }}
      {{- end }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      containers:
        - name: web
          image: {{ include "shop.image" (dict "root" .) }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --level={{ .Values.level }}
            - --format={{ .Values.format }}
            {{- range .Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          env:
            - name: MAX_BODY
              value: {{ .Values.maxBody | quote }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- if .Values.metrics.enabled }}
          ports:
            - {name: metrics, containerPort: {{ .Values.metrics.port }}, protocol: TCP}
          {{- end }}
          {{- if .Values.probe.enabled }}
          livenessProbe:
            httpGet: {path: /, port: 80}
          {{- end }}
