apiVersion: v1
data:
  v1.json.deflate: 1FNNbxMxEL3zM94ReVVCgZK5RhwACVWA4BDlMLZnEydej2V7W6rV/nekJk1A4sapN3v0rPfhNxMSDwJC3Wnu9morDMbgQXjvb+zy2l93y6WX7s07dh3b133n3eJtz/7mlRWBwVaSFG5BE2hhULM40IR7LYeo7EETBk6hl9oqaD2Bc/ghpQZNIFhubnd1t4DBISQPwie1MBiksefGoL8VHiQ3GCQepGZ2AoKXnsfYMF/Imww5chPQdJ45TY1DklJB6wlcthW0xtUhjrVJidJg0HU7iRkbgzDwVkCI6jjutLY/gLRXexIBwl4t5o1Bkdq4tFuNwT2A8EXupGCe59n8p2kXhZP4bswn1udjfTOb8/evNPVhe4y/SNWxOPnoJbXQBymgCduiYwbBcnM7mDPqmHI9uQfh5en4jyCcJh9a0PR1jFJB6+kyAmGlQ47SBAbtIQsIPyXGz0nv0+rpZYWBk/jhVy5Sa9BUQWmM0WCQWo+9wPlygYHw2IRexFt2h2+ucJbvR5pbjRHzZjZwTxKolVEuLh/7eFrBvdqKzfzi9wA=
kind: Secret
metadata:
  creationTimestamp: "2027-01-10T09:31:36Z"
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
          k:{"uid":"36ce8526-9442-4456-a940-d804985bf497"}: {}
    manager: work-agent
    operation: Apply
    time: "2027-01-10T09:31:38Z"
  name: work-ea614213013cd846303e4de4bd91e2e4
  namespace: open-cluster-management-agent
  ownerReferences:
  - apiVersion: work.open-cluster-management.io/v1
    kind: AppliedManifestWork
    name: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c-shop-jobs
    uid: 36ce8526-9442-4456-a940-d804985bf497
  resourceVersion: "436"
  uid: 7d0695a4-0449-4af1-9fcd-ac2b0ebca499
type: Opaque
