# Generated from charts/klusterlet by "make generate". Do not edit.
defaultChannel: stable
name: klusterlet
schema: olm.package
---
entries:
- name: klusterlet.v0.2.0
  skipRange: <0.2.0
name: stable
package: klusterlet
schema: olm.channel
---
image: localhost/klusterlet-bundle:0.2.0
name: klusterlet.v0.2.0
package: klusterlet
properties:
- type: olm.package
  value:
    packageName: klusterlet
    version: 0.2.0
- type: olm.gvk
  value:
    group: operator.open-cluster-management.io
    kind: Klusterlet
    version: v1
relatedImages:
- image: localhost/klusterlet:0.2.0
  name: klusterlet
- image: localhost/klusterlet-bundle:0.2.0
  name: bundle
schema: olm.bundle
