apiVersion: v1
data:
  v1.json.deflate: vFZNbxs3FLz3VwRzphS5ShyDt9RBi6BNbFhFcnB0eCKfVowokiW5UhRh/3sB7loftuQ4CdqbdrXkmzecmccNHC0YEmnmAwRqoyFx/ur85cVgetGbTobce0HDYe+Chuc9rS/4laYzzS9eQqBix5Gy8Q7yTCAFVpAbrHycW08acoMFOTPllBPk7QYUzAeOyXgHieUZBObGaUi8pwWnQIohsOBMmjJBHoJrGnFvBwohPd/f5g0H69cLdvn4PiueQMBti3VtNzvskYM1ihLkQCCxZZV9hNxgQVnN/qIJ2wS5AYUAiRVP0DQCmRfBUuby4R58e+L7u2rKu0zGcWzpMQuqGBLWK7Izn/LzFU/kWQd5iz/4mNsF2/XXPmbIi8HFoBkLRE6+jooT5AaR/6k55fJbhRoSg/5LNE0zFkgcl0bxa6V87fL7VgltUw/Z3j+vEcelOXVaLcrHWN51EDrgAplixfm6e24b2T+AfcYfKOEQm4r8/QLI0bjqDWWC3KCKzNm4ChIzttbjSXR0PH6f9h70Eiek+lTnmY/mK2XjXX9+kfrGH0j90tYpc7zxliEORLdv6EYg1pZbtVAwf0RfhwR5Cxzq5BbKu6mpFhQSxgJLjpMEeYuKM8bNuBFl/c69T0N54y3/Zpw2rjqO8rRWord8w1PIUrgAf6zsLksOmbnHRqonn1l19ukWdGLenV635hS2h2RQMPwls0vGu3T0tOqU/eKm8+UbnhpnsvHuhFSMrjinfpr50M+cMvYyo+qY2P3ZAi4G7zr6WDaAQLB1JAuJVXmTykbKB97PXA2BJcdkvGtzqOu/mCqpGS8IcgMf2L2+fvthONq+yuvAkPCTz6wyBL705vWEo+PMqRciJ45L7tVu7vzK9aaGrU6QOdbcNG36sG6fBVL2kSqGzLHmZvzQF9uGD3ywbfWIBaYm7ug5EfjJfGXIoUDmLxkSn+rBYKjo2ad6MPj1/NnkUz0YDPmITQs7usuLJdm6MOEYzU6JxVLvKBw/5sRxybGXjOajIB8vmWdsYupqih9DYCrnY+vNh3H9ePkf6lhFpsw97+z6/yrpY5iRY3107jfjRkCz5cxXofhRbhCiD1SV4L321qg1JEZsWWWzZLu+KhvibjjtvSsObOsZV91sc/fOsRCInHwdFUPu520L7Vtgx00jtvepy7K6zfW7Td9qdtlMDcd2hD216rd0KFAHTZlHOVLmar3n/FGR8Mhofh2CXaMRmDLrCan5SEUK/HebENfeWjTi57E+qtjvACqQ7kGXG0x9VAw5JZtYYGrY6nfkqOIIiZWP8x5V7DJEC4N/7wKtvYlpk9vReOVGwc/5ckauYgh8Tt5dU54lyFv0NWXq5xmbmMpg/c8p+5bpHmHtsvj1yv38yVII6VCJentX3zPAqZG7K76zVTd8PrK1fzq/cqNMuU5oxruPj2hw3OxQlAPZBl+CuAequx6nYnYVObe/yp2Z2rtegoCydcoco7dcevSWJ8Zp46rybxn9d7rX29GfIO4GPQRU8fOCQlnylIdx88u/AwA=
kind: Secret
metadata:
  creationTimestamp: "2027-01-10T09:31:37Z"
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
          k:{"uid":"61d1bc0a-043a-45be-b9a1-b2e887f43e1a"}: {}
    manager: work-agent
    operation: Apply
    time: "2027-01-10T09:31:37Z"
  name: work-4a5f0188827ee0f4f16962589e5d3b40
  namespace: open-cluster-management-agent
  ownerReferences:
  - apiVersion: work.open-cluster-management.io/v1
    kind: AppliedManifestWork
    name: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c-shop
    uid: 61d1bc0a-043a-45be-b9a1-b2e887f43e1a
  resourceVersion: "426"
  uid: d194c736-f72c-43a9-adf3-0e6cc813d29e
type: Opaque
