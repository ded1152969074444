apiVersion: v1
kind: Secret
metadata:
  name: database
stringData:
  username: shop
  password: not-a-real-password
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  labels:
    app: checkout
spec:
  replicas: 2
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
      - name: checkout
        image: registry.example.com/shop/checkout:1.14.2
        env:
        - name: PAYMENT_TIMEOUT
          value: 10s
        - name: DATABASE_PASSWORD
          valueFrom:
            secretKeyRef:
              name: database
              key: password
        ports:
        - name: http
          containerPort: 8080
        livenessProbe:
          httpGet:
            path: /healthz
            port: http
        resources:
          requests:
            cpu: 500m
            memory: 256Mi
          limits:
            memory: 512Mi
      - name: metrics
        image: prom/statsd-exporter:v0.28.0
        ports:
        - name: metrics
          containerPort: 9102
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
  labels:
    app: checkout
spec:
  selector:
    app: checkout
  ports:
  - name: http
    port: 8080
    targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
  labels:
    app: mailer
spec:
  replicas: 1
  selector:
    matchLabels:
      app: mailer
  template:
    metadata:
      labels:
        app: mailer
    spec:
      containers:
      - name: mailer
        image: registry.example.com/shop/mailer:0.9.4
        args: [--queue=emails, --batch=20]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-schema
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: migrate
        image: registry.example.com/shop/checkout:1.14.2
        args: [migrate, up]
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sales-report
spec:
  schedule: 30 2 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
          - name: report
            image: registry.example.com/shop/reports:1.3.0
---
apiVersion: v1
kind: Pod
metadata:
  name: debug
  labels:
    purpose: debug
spec:
  containers:
  - name: shell
    image: busybox:1.37
    command: [sleep, infinity]
---
apiVersion: shop.example.com/v1
kind: Queue
metadata:
  name: orders
spec:
  engine: kafka
  partitions: 6
  retention: 7d
  consumers:
  - name: checkout
  - name: reports
    prefetch: 500
---
apiVersion: shop.example.com/v1
kind: Queue
metadata:
  name: emails
spec:
  engine: nats
  consumers:
  - name: mailer
