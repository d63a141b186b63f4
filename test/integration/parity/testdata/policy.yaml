# Keeps kube-controller-manager from overwriting the status in objects.yaml.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: fixed-status}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: ["*/status"], scope: Namespaced}
  validations:
    - expression: request.namespace != 'default' || has(request.options.fieldManager) && request.options.fieldManager == 'parity'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: fixed-status}
spec: {policyName: fixed-status, validationActions: [Deny]}
