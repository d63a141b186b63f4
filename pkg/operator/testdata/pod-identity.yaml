apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  name: klusterlet
  uid: 11111111-2222-3333-4444-555555555555
spec:
  clusterName: edge1
  deployOption: {mode: Singleton}
  agentConfiguration:
    bindConfiguration: {hostNetwork: true, healthProbePort: 9443}
  registrationConfiguration:
    registrationDriver:
      authType: awsirsa
      awsIrsa:
        hubClusterArn: arn:aws:eks:eu-north-1:123456789012:cluster/hub
        managedClusterArn: arn:aws:eks:eu-north-1:210987654321:cluster/edge1
        credentialSource: PodIdentity
  workConfiguration:
    featureGates: [{feature: ManifestWorkExpectedOwner, mode: Enable}]
