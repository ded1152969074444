#: deployment/web in @NAMESPACE@, context sandbox.
#: Save and quit to review. Leave it as it is, or empty it, to cancel.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: @NAMESPACE@
  labels:
    app: web
spec:
  replicas: 5
  selector:  # immutable
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: web
        image: shop/web:1.5
        env:
        - name: MODE
          value: calm
