package harness

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
)

// syncVolumes makes a folder for each mount, and keeps those of secrets current.
func (p *LocalPod) syncVolumes(ctx context.Context) error {
	var errs []error
	for _, mount := range p.Spec.Containers[0].VolumeMounts {
		dir := p.Path(mount.MountPath)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		source := p.Spec.Volumes[slices.IndexFunc(p.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })].Secret
		if source == nil {
			continue
		}
		data, err := p.secretData(ctx, source.SecretName, source.Optional)
		if err == nil {
			for key, value := range data {
				// A hosted agent's kubeconfig names its token by its path in the pod.
				data[key] = bytes.ReplaceAll(value, []byte(" "+filepath.Clean(mount.MountPath)+"/"), []byte(" "+dir+"/"))
			}
			err = project(dir, data)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (p *LocalPod) secretData(ctx context.Context, name string, optional *bool) (map[string][]byte, error) {
	secret := &corev1.Secret{}
	err := p.cluster.Client.Get(ctx, Key(p.Namespace, name), secret)
	if apierrors.IsNotFound(err) && ptr.Deref(optional, false) {
		return nil, nil
	}
	return secret.Data, err
}

// project writes files as the kubelet does: each is a link through ..data, which is swapped in one step.
func project(dir string, files map[string][]byte) error {
	// Maps print in key order, so equal content gives an equal name.
	version := fmt.Sprintf("..%x", sha256.Sum256(fmt.Append(nil, files)))
	previous, _ := os.Readlink(filepath.Join(dir, "..data")) // There is none at first.
	if previous == version {
		return nil
	}
	errs := []error{os.MkdirAll(filepath.Join(dir, version), 0o700)}
	for name, content := range files {
		errs = append(errs, os.WriteFile(filepath.Join(dir, version, name), content, 0o600))
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)); !errors.Is(err, fs.ErrExist) {
			errs = append(errs, err)
		}
	}
	errs = append(errs, os.Symlink(version, filepath.Join(dir, "..new")), os.Rename(filepath.Join(dir, "..new"), filepath.Join(dir, "..data")))
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if _, wanted := files[entry.Name()]; !wanted && entry.Name() != version && entry.Name() != "..data" {
			errs = append(errs, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(append(errs, err)...)
}
