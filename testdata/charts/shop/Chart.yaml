apiVersion: v2
name: shop
version: 1.2.0
appVersion: "1.4"
dependencies:
  - {name: cache, alias: sessions, version: 0.1.0, condition: sessions.enabled}
