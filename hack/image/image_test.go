package main

import (
	"archive/tar"
	"crypto/x509"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"
)

func TestArchiveAndFolderHoldTheSameImage(t *testing.T) {
	const reference = "localhost/klusterlet:1"
	g, dir := NewWithT(t), t.TempDir()
	binary, archive, folder := filepath.Join(dir, "binary"), filepath.Join(dir, "image.tar"), filepath.Join(dir, "rootfs")
	g.Expect(os.WriteFile(binary, []byte("program"), 0o600)).To(Succeed())
	files, err := contents(binary, "../..")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(writeArchive(archive, reference, "arm64", files)).To(Succeed())
	g.Expect(writeFolder(folder, files)).To(Succeed())

	image, err := tarball.ImageFromPath(archive, new(name.MustParseReference(reference).(name.Tag)))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(image.ConfigFile()).To(And(
		HaveField("Architecture", "arm64"), HaveField("Config.User", "10001:10001"), HaveField("Config.Entrypoint", BeEmpty())))

	packed := map[string]string{}
	flat := mutate.Extract(image)
	defer flat.Close()
	for r := tar.NewReader(flat); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		g.Expect(err).NotTo(HaveOccurred())
		data, err := io.ReadAll(r)
		g.Expect(err).NotTo(HaveOccurred())
		packed[header.Name] = header.Linkname + string(data)
		if header.Typeflag == tar.TypeReg {
			g.Expect(os.ReadFile(filepath.Join(folder, header.Name))).To(Equal(data))
		}
	}
	g.Expect(packed).To(HaveKeyWithValue("klusterlet", "program"))
	for _, link := range []string{"registration-operator", "registration", "work"} {
		g.Expect(packed).To(HaveKeyWithValue(link, "klusterlet"))
		g.Expect(os.Readlink(filepath.Join(folder, link))).To(Equal("klusterlet"))
	}
	g.Expect(x509.NewCertPool().AppendCertsFromPEM([]byte(packed["etc/ssl/certs/ca-certificates.crt"]))).To(BeTrue())

	_, err = architecture(binary)
	g.Expect(err).To(MatchError(ContainSubstring("is not a Linux binary")))
}
