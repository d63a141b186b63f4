package leader

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestIdentityIsReusedOnlyAfterItsHolderHasGone(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "identity")
	first, err := claimIdentity(path)
	g.Expect(err).NotTo(HaveOccurred())

	rival, err := claimIdentity(path)
	g.Expect(err).To(MatchError(ContainSubstring("another process")))
	g.Expect(rival.name).NotTo(Equal(first.name))
	rival.release()

	first.release()
	restarted, err := claimIdentity(path)
	g.Expect(err).NotTo(HaveOccurred())
	defer restarted.release()
	g.Expect(restarted.name).To(Equal(first.name))
}

func TestDamagedIdentityIsReplaced(t *testing.T) {
	host, _ := os.Hostname()
	for _, damaged := range []string{"", host + "_", "another-host_abcdefghijklmnopqrstuvwxyz"} {
		g := NewWithT(t)
		path := filepath.Join(t.TempDir(), "identity")
		g.Expect(os.WriteFile(path, []byte(damaged), 0o600)).To(Succeed())
		id, err := claimIdentity(path)
		g.Expect(err).NotTo(HaveOccurred())
		id.release()
		g.Expect(id.name).NotTo(Equal(damaged))
		g.Expect(os.ReadFile(path)).To(BeEquivalentTo(id.name))
	}
}

func TestIdentityWithoutAWritableFolder(t *testing.T) {
	g := NewWithT(t)
	id, err := claimIdentity(filepath.Join(t.TempDir(), "missing", "identity"))
	defer id.release()
	g.Expect(err).To(HaveOccurred())
	g.Expect(id.name).To(MatchRegexp(`_\w{26}$`))
}
