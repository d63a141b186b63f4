# The init container for awsirsa, whose hub kubeconfig runs /awscli/dist/aws.
name: load-awscli
image: amazon/aws-cli:2.27.50
command: [cp, -r, /usr/local/aws-cli/v2/current/dist, /awscli]
securityContext:
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]
  readOnlyRootFilesystem: true
  runAsNonRoot: true
  # The image's own user is root.
  runAsUser: 10001
volumeMounts:
  - name: awscli
    mountPath: /awscli
