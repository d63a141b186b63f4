package route

import "testing"

func TestPort(t *testing.T) {
	for address, want := range map[string]int32{
		"https://hub.test:7443/":     7443,
		"https://hub.test":           443,
		"http://user:pw@proxy.test":  80,
		"socks5://proxy.test":        1080,
		"grpc.test:8090":             8090,
		"https://[2001:db8::1]:6443": 6443,
		"https://hub.test:99999":     0,
		"":                           0,
		"https://hub test":           0,
	} {
		if got := Port(address); got != want {
			t.Errorf("Port(%q) = %d, want %d", address, got, want)
		}
	}
}
