// Package cloudeventspb is the wire format of a hub's gRPC server, for the product and for the tests'
// stand-in. `make proto` generates it.
package cloudeventspb
