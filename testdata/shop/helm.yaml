apiVersion: v1
kind: ConfigMap
metadata:
  name: web-config
  labels:
    app: web
    app.kubernetes.io/instance: storefront
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: storefront-3.2.0
  annotations:
    meta.helm.sh/release-name: storefront
    meta.helm.sh/release-namespace: shop
data:
  nginx.conf: |
    worker_processes auto;

    events {
      worker_connections 1024;
    }

    http {
      # Checkout can be slow while the payment provider answers.
      proxy_read_timeout 30s;
      client_max_body_size 2m;

      server {
        listen 8080;

        location /healthz {
          return 200 "ok\n";
        }

        location /api/checkout/ {
          proxy_pass http://checkout:8080/;
          proxy_set_header X-Request-Id $request_id;
        }

        location / {
          proxy_pass http://catalog:8080;
          proxy_set_header Host $host;
        }
      }
    }
---
# The replica count is left to the autoscaler.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    app: web
    app.kubernetes.io/instance: storefront
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: storefront-3.2.0
  annotations:
    meta.helm.sh/release-name: storefront
    meta.helm.sh/release-namespace: shop
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: web
        image: nginx:1.27.3
        ports:
        - name: http
          containerPort: 8080
        readinessProbe:
          httpGet:
            path: /healthz
            port: http
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
          limits:
            memory: 128Mi
        volumeMounts:
        - name: config
          mountPath: /etc/nginx/nginx.conf
          subPath: nginx.conf
      volumes:
      - name: config
        configMap:
          name: web-config
---
apiVersion: v1
kind: Service
metadata:
  name: web
  labels:
    app: web
    app.kubernetes.io/instance: storefront
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: storefront-3.2.0
  annotations:
    meta.helm.sh/release-name: storefront
    meta.helm.sh/release-namespace: shop
spec:
  type: NodePort
  selector:
    app: web
  ports:
  - name: http
    port: 80
    targetPort: http
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
  labels:
    app: web
    app.kubernetes.io/instance: storefront
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: storefront-3.2.0
  annotations:
    meta.helm.sh/release-name: storefront
    meta.helm.sh/release-namespace: shop
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
  minReplicas: 3
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target:
        type: Utilization
        averageUtilization: 70
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
  labels:
    app: catalog
    app.kubernetes.io/instance: storefront
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: storefront-3.2.0
  annotations:
    meta.helm.sh/release-name: storefront
    meta.helm.sh/release-namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: catalog
  template:
    metadata:
      labels:
        app: catalog
    spec:
      containers:
      - name: catalog
        image: registry.example.com/shop/catalog:2.8.1
        env:
        - name: CACHE_TTL
          value: 5m
        - name: LOG_LEVEL
          value: info
        ports:
        - name: http
          containerPort: 8080
        resources:
          requests:
            cpu: 250m
            memory: 256Mi
          limits:
            memory: 512Mi
---
apiVersion: v1
kind: Service
metadata:
  name: catalog
  labels:
    app: catalog
    app.kubernetes.io/instance: storefront
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: storefront-3.2.0
  annotations:
    meta.helm.sh/release-name: storefront
    meta.helm.sh/release-namespace: shop
spec:
  selector:
    app: catalog
  ports:
  - name: http
    port: 8080
    targetPort: http
