// Package stored holds what released versions store, as their binaries wrote it on real API servers.
// Each reader of a stored format tests itself against these objects, in a file named stored_test.go.
//
// The files are never edited. A release that stores something new gets a directory of its own, made
// by the program in capture. v1 is commit 97afe1d, and v2 is feb0698.
//
// The keys, certificates and tokens in them are throw-away ones, of test clusters that no longer exist.
package stored

import (
	"embed"
	"testing"

	"sigs.k8s.io/yaml"
)

//go:embed v*/*.yaml
var files embed.FS

// Load returns a stored object, such as "v1/hub-secret".
func Load[Object any](t testing.TB, name string) *Object {
	t.Helper()
	text, err := files.ReadFile(name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	object := new(Object)
	if err := yaml.Unmarshal(text, object); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return object
}
