# For the operator, where it shares the agents' namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: klusterlet
spec:
  podSelector:
    matchLabels:
      app: klusterlet
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
  egress:
    - to:
        - podSelector: {}
    - ports:
        - {protocol: TCP, port: 443}
