# Production, with real cards.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
resources:
- ../../base
patches:
- path: payments.yaml
