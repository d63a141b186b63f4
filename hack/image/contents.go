package main

import (
	"debug/elf"
	"encoding/pem"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// A file is a folder, a link or a regular file, as its mode says. A link's data is its target.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// contents lists the image's files, each folder before what it holds.
func contents(binary, checkout string) ([]file, error) {
	const folder, link = fs.ModeDir | 0o755, fs.ModeSymlink | 0o777
	files := []file{
		{"etc", folder, nil},
		{"etc/ssl", folder, nil},
		{"etc/ssl/certs", folder, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, certificateRoots()},
		{"licenses", folder, nil},
		// The reference implementation's pods start these names.
		{"registration", link, []byte("klusterlet")},
		{"registration-operator", link, []byte("klusterlet")},
		{"work", link, []byte("klusterlet")},
	}
	for _, copied := range []struct {
		from, to string
		mode     fs.FileMode
	}{
		{binary, "klusterlet", 0o755},
		{filepath.Join(checkout, "LICENSE"), "licenses/LICENSE", 0o644},
		{filepath.Join(checkout, "NOTICE"), "licenses/NOTICE", 0o644},
	} {
		data, err := os.ReadFile(copied.from)
		if err != nil {
			return nil, err
		}
		files = append(files, file{copied.to, copied.mode, data})
	}
	return files, nil
}

// certificateRoots returns Mozilla's roots as go.mod pins them. The build machine's own bundle
// would differ between machines, and could hold a company's private roots.
func certificateRoots() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		// PEM cannot say "distrusted after a date", so those roots stay out.
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}

// architecture reads the image's platform from the binary, and refuses one that could not start in it.
func architecture(binary string) (string, error) {
	f, err := elf.Open(binary)
	if err != nil {
		return "", fmt.Errorf("%s is not a Linux binary: %w", binary, err)
	}
	defer f.Close()
	for _, program := range f.Progs {
		if program.Type == elf.PT_INTERP {
			return "", fmt.Errorf("%s needs a C library, which the image lacks: build it with CGO_ENABLED=0", binary)
		}
	}
	switch f.Machine {
	case elf.EM_X86_64:
		return "amd64", nil
	case elf.EM_AARCH64:
		return "arm64", nil
	default:
		return "", fmt.Errorf("%s is for %s; only amd64 and arm64 are supported", binary, f.Machine)
	}
}

func writeFolder(root string, files []file) error {
	if err := os.MkdirAll(root, 0o755); err != nil {
		return err
	}
	for _, f := range files {
		path := filepath.Join(root, f.name)
		var err error
		switch f.mode.Type() {
		case fs.ModeDir:
			err = os.Mkdir(path, f.mode.Perm())
		case fs.ModeSymlink:
			err = os.Symlink(string(f.data), path)
		default:
			err = os.WriteFile(path, f.data, f.mode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
