apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: payments
spec:
  url: file://$CHECKOUT
  ref:
    branch: main
  interval: 10s
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
spec:
  sourceRef: {kind: GitRepository, name: payments}
  path: ./overlays/shop
  interval: 10s
  prune: false
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: staging
spec:
  sourceRef: {kind: GitRepository, name: payments}
  path: ./overlays/staging
  interval: 10s
  prune: false
