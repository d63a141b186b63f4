package source

import (
	"cmp"
	"slices"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

// Location says where a kubeconfig is. Either Secret or the files may be empty.
type Location struct {
	Secret, File string
	// GRPCFile is the config.yaml beside it, if the hub is reached by gRPC.
	GRPCFile string
	// Issued marks the hub secret, which is read by whichever driver wrote it.
	Issued bool
}

func (l Location) mainFile() string { return cmp.Or(l.GRPCFile, l.File) }

func (l Location) mainKey() string {
	if l.GRPCFile != "" && !l.Issued {
		return names.KeyGRPCConfig
	}
	return names.KeyKubeconfig
}

// text is what a person edits of a secret.
func (l Location) text(data map[string][]byte) []byte {
	if l.mainKey() == names.KeyGRPCConfig {
		return slices.Concat(data[names.KeyGRPCConfig], data[names.KeyKubeconfig])
	}
	return data[names.KeyKubeconfig]
}

func (l Location) load(data map[string][]byte) (*remote.Kubeconfig, error) {
	switch {
	case l.Issued:
		return remote.LoadHubSecret(data)
	case l.GRPCFile != "":
		return remote.LoadGRPC(data)
	}
	return remote.Load(data)
}

func (l Location) loadFiles() (*remote.Kubeconfig, error) {
	if l.GRPCFile != "" {
		return remote.LoadGRPCFile(l.GRPCFile, l.File)
	}
	return remote.LoadFile(l.File)
}
