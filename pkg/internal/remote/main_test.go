package remote_test

import (
	"context"
	"errors"
	"net"
	"os"
	"testing"
)

// TestMain keeps name lookups on this machine, and their outcome the same everywhere.
func TestMain(m *testing.M) {
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("no name server in tests")
	}}
	os.Exit(m.Run())
}
