# Generated from charts/klusterlet by "make generate". Do not edit.
# An overlay's "images" also changes KLUSTERLET_IMAGE, which is what the agents run.
images:
  - kind: Deployment
    path: spec/template/spec/containers[]/env[]/value
