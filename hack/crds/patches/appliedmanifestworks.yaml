# Adds expectedOwner, which was merged into the API after v1.4.0.
- op: add
  path: /spec/versions/0/schema/openAPIV3Schema/properties/status/properties/appliedResources/items/properties/expectedOwner
  value:
    description: >-
      The expectedOwner of the object's manifestConfig. The agent checks it, and the uid, before it deletes
      the object, even if the ManifestWork no longer exists.
    type: object
    required: [annotationKey, value]
    properties:
      annotationKey:
        description: The key of the annotation that identifies the object's owner.
        type: string
        minLength: 1
        maxLength: 317
        allOf:
        - pattern: '^[^/]{1,253}(/|$)'
        - pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
      value:
        description: The value that the annotation must have.
        type: string
        minLength: 1
      adoptionPolicy:
        description: >-
          With None, an object without the annotation is a conflict. With AdoptIfUnannotated, which is valid
          only for Namespaces, the agent adds the annotation unless the work already tracks the object's UID.
        type: string
        enum: [None, AdoptIfUnannotated]
        default: None
- op: add
  path: /spec/versions/0/schema/openAPIV3Schema/properties/status/properties/appliedResources/items/x-kubernetes-validations
  value:
  - message: >-
      expectedOwner requires a uid
    rule: >-
      !has(self.expectedOwner) || (has(self.uid) && self.uid != "")
  - message: >-
      expectedOwner requires a resource and a name that are not empty or "*"
    rule: >-
      !has(self.expectedOwner) || (self.resource != "" && self.resource != '*' && self.name != "" && self.name != '*')
  - message: >-
      adoptionPolicy AdoptIfUnannotated is only allowed for namespaces, in the core group v1 and with an empty namespace field
    rule: >-
      !has(self.expectedOwner) || !has(self.expectedOwner.adoptionPolicy) || self.expectedOwner.adoptionPolicy !=
      'AdoptIfUnannotated' || ((!has(self.group) || self.group == "") && self.version == 'v1' && self.resource == 'namespaces'
      && (!has(self.__namespace__) || self.__namespace__ == ""))
