apiVersion: v1
data:
  v1.json.deflate: tNC/bhQxFIXxnsf4aq9EdhNCbktNCc1qizvjOyOTsT3yn0Qra96dAgkh0dDQnuZ8+g2SRkMotvRqHkcPHsH06VH9g55ePtrz6dEudnpZLtNp0qfL+fPzfP50MRyrJSvaQk7I2VF3m5HBey6vW1aPDKKmsFhtFbkOdA/frdSQE8LbAw6vTZHBm27dENp75nCEGHvTaTOklW6O15A8wpeclrB+1R1HtKZemyKDpNEQQoy96bQZjqTR6q6zIXhbtG+N47gdh6NYzb3MVpEr3BymZQtWkOsgTz9sbshgLbnvCDiK1dzLbAhzTktYo+4VR9JoyB+5v6a/ft1vCORfGHKy/8rgqK1os/WODNp9N4Rvu9dmHMft+PBzAA==
kind: Secret
metadata:
  creationTimestamp: "2027-01-10T09:31:39Z"
  labels:
    klusterlet.open-cluster-management.io/work-copy: befa8b083f3722be
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:v1.json.deflate: {}
      f:metadata:
        f:labels:
          f:klusterlet.open-cluster-management.io/work-copy: {}
        f:ownerReferences:
          k:{"uid":"9900ac7a-91a2-4ed3-80ca-6f6f9b0f06c7"}: {}
    manager: work-agent
    operation: Apply
    time: "2027-01-10T09:31:39Z"
  name: work-da33c48424b909a23df2dc53d298852e
  namespace: open-cluster-management-agent
  ownerReferences:
  - apiVersion: work.open-cluster-management.io/v1
    kind: AppliedManifestWork
    name: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c-refused
    uid: 9900ac7a-91a2-4ed3-80ca-6f6f9b0f06c7
  resourceVersion: "443"
  uid: e0d1cac3-226b-43d3-a93f-fb91924171a0
type: Opaque
