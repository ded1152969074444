apiVersion: apps/v1
kind: Deployment
metadata:
  name: payments
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: payments
        env:
        - name: BANK_URL
          value: https://test.bank.example.com
        # The bank gives up after 45 seconds, so stay below that.
        - name: BANK_TIMEOUT
          value: "30"
