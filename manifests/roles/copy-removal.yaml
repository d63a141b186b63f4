# What the operator lends itself in an agents' namespace that outlasts its Klusterlet.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [deletecollection]
