package harness

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

var reservations struct {
	sync.Mutex
	held []net.PacketConn
}

// ReservePort returns a free TCP port that no other test run will pick while this process lives.
//
// Asking the kernel for a port and closing it would race with other suites and with outgoing
// connections. So the port is below the ephemeral range, and its UDP twin is held as the lock.
func ReservePort() (int, error) {
	for range 1000 {
		port := 12000 + rand.IntN(18000)
		address := net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
		lock, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		listener, err := net.Listen("tcp", address)
		if err != nil {
			lock.Close()
			continue
		}
		reservations.Lock()
		reservations.held = append(reservations.held, lock)
		reservations.Unlock()
		return port, listener.Close()
	}
	return 0, errors.New("no free port on 127.0.0.1")
}
