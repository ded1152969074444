apiVersion: v1
kind: Pod
metadata:
  name: {{ include "shop.name" . }}-smoke
  annotations: {helm.sh/hook: test}
spec:
  containers:
    - {name: smoke, image: "probe:{{ .Values.copies }}"}
