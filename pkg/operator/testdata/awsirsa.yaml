apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  name: klusterlet
  uid: 11111111-2222-3333-4444-555555555555
spec:
  clusterName: edge1
  imagePullSpec: example.test/registration-operator:1
  deployOption: {mode: Singleton}
  registrationConfiguration:
    registrationDriver:
      authType: awsirsa
      awsIrsa:
        hubClusterArn: arn:aws-cn:eks:cn-north-1:123456789012:cluster/hub
        managedClusterArn: arn:aws-cn:eks:cn-north-1:210987654321:cluster/edge1
