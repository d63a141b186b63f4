package auth

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// dataLink points at the directory with the present files, as in a volume that the kubelet fills.
const dataLink = "..data"

// WriteFiles makes dir hold a file for each key of data. All files change in one rename, so a
// key is never beside the certificate of another. Files that it did not make are left alone.
func WriteFiles(dir string, data map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	version, err := os.MkdirTemp(dir, "..version-")
	if err != nil {
		return err
	}
	for key, value := range data {
		if err := os.WriteFile(filepath.Join(version, key), value, 0o600); err != nil {
			return errors.Join(err, os.RemoveAll(version))
		}
	}
	if err := replaceLink(dir, dataLink, filepath.Base(version)); err != nil {
		return errors.Join(err, os.RemoveAll(version))
	}
	for key := range data {
		if err := replaceLink(dir, key, filepath.Join(dataLink, key)); err != nil {
			return err
		}
	}

	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		_, wanted := data[name]
		target, _ := os.Readlink(filepath.Join(dir, name))
		oldVersion := strings.HasPrefix(name, "..version-") && name != filepath.Base(version)
		if oldVersion || !wanted && target == filepath.Join(dataLink, name) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	return err
}

func replaceLink(dir, name, target string) error {
	temporary := filepath.Join(dir, "..link")
	if err := os.Remove(temporary); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Symlink(target, temporary); err != nil {
		return err
	}
	return os.Rename(temporary, filepath.Join(dir, name))
}
