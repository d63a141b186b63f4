package auth

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWriteFiles(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	g.Expect(os.WriteFile(at("tls.crt"), []byte("from another agent"), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(at("unrelated"), nil, 0o600)).To(Succeed())
	g.Expect(WriteFiles(dir, map[string][]byte{"tls.crt": []byte("1"), "tls.key": []byte("1"), "extra": nil})).To(Succeed())
	g.Expect(WriteFiles(dir, map[string][]byte{"tls.crt": []byte("2"), "tls.key": []byte("2")})).To(Succeed())

	for _, name := range []string{"tls.crt", "tls.key"} {
		g.Expect(os.ReadFile(at(name))).To(BeEquivalentTo("2"))
		g.Expect(os.Readlink(at(name))).To(Equal("..data/"+name), "one link switches all files")
		g.Expect(os.Stat(at(name))).To(HaveField("Mode()", os.FileMode(0o600)))
	}
	g.Expect(filepath.Glob(at("*"))).To(ConsistOf(at("..data"), ContainSubstring("..version-"), at("tls.crt"), at("tls.key"), at("unrelated")))
}
