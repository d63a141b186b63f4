# Adds expectedOwner, which was merged into the API after v1.4.0.
- op: add
  path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/manifestConfigs/items/properties/expectedOwner
  value:
    description: >-
      Restricts the work to an object that has this annotation. The agent neither changes nor deletes any other
      object of that name. It requires the work feature gate ManifestWorkExpectedOwner, and takes no wildcard.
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
  path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/manifestConfigs/items/x-kubernetes-validations
  value:
  - message: >-
      expectedOwner requires a resourceIdentifier with a resource and a name that are not empty or "*"
    rule: >-
      !has(self.expectedOwner) || (self.resourceIdentifier.resource != "" && self.resourceIdentifier.resource != '*' &&
      self.resourceIdentifier.name != "" && self.resourceIdentifier.name != '*')
  - message: >-
      adoptionPolicy AdoptIfUnannotated is only allowed for namespaces, in the core group and with an empty namespace field
    rule: >-
      !has(self.expectedOwner) || !has(self.expectedOwner.adoptionPolicy) || self.expectedOwner.adoptionPolicy !=
      'AdoptIfUnannotated' || ((!has(self.resourceIdentifier.group) || self.resourceIdentifier.group == "") &&
      self.resourceIdentifier.resource == 'namespaces' && (!has(self.resourceIdentifier.__namespace__) ||
      self.resourceIdentifier.__namespace__ == ""))
