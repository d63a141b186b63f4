# For the single agent.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: klusterlet-agent
spec:
  podSelector:
    matchLabels:
      app: klusterlet-agent
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
  egress:
    - to:
        - podSelector: {}
    - ports:
        - {protocol: TCP, port: 443}
        - {protocol: TCP, port: 9443}
