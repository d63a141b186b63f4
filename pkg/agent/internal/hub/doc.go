// Package hub says what the agents need of a hub, whatever the transport. hub/kube implements it on
// the Kubernetes API, and hub/grpc on the hub's gRPC server.
package hub
