package connection

import (
	"time"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/registration/addon"
	"example.com/klusterlet/pkg/agent/internal/registration/status"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/typed"
)

// Config is what the supervisor works with.
type Config struct {
	Dialer hub.Dialer
	Driver auth.Driver
	// Login is the IAM role that Driver obtains, or zero.
	Login eks.Login
	// Store is the hub secret, in Namespace beside the bootstrap secrets. Its Directory gets a copy of it.
	Namespace  string
	Store      auth.Store
	Bootstrap  []source.Location
	HubTimeout time.Duration
	// Identity may lack either name, which is then the stored one, or else random.
	Identity auth.Identity

	// ConfigMaps holds the agent's state, which names Holder as its writer.
	ConfigMaps typed.ConfigMaps
	Holder     string

	// Each session fills in what Status and AddOns need of its hub. AddOns is nil if they are not managed.
	Status status.Config
	AddOns *addon.Config
	// Publish is told of the hub whose works are to be served, and of nil before its connection closes.
	// It is nil in the separate registration agent.
	Publish func(*hub.Current)
}
