package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"
)

const hubKubeconfigDir = "/spoke/hub-kubeconfig"

func (p *LocalPod) pullImage(context.Context) error {
	_, err := p.binary()
	return err
}

// argv is the container's command line, before paths are translated.
func (p *LocalPod) argv() []string {
	return slices.Concat(p.Spec.Containers[0].Command, p.Spec.Containers[0].Args)
}

// LoadImage makes the cluster's LocalNode run binary, such as that of an earlier release, for the pods of an image.
func (c *Cluster) LoadImage(image, binary string) { c.images.Store(image, binary) }

// binary finds the program that the container's image has at argv[0].
func (p *LocalPod) binary() (string, error) {
	image, argv := p.Spec.Containers[0].Image, p.argv()
	loaded, isLoaded := p.cluster.images.Load(image)
	switch {
	case len(argv) == 0:
	case isLoaded:
		return loaded.(string), nil
	case strings.HasPrefix(image, ProductRepository+":"):
		return ProductBinary()
	case strings.HasPrefix(image, ReferenceRegistry+"/") && ReferenceBinDir() != "":
		return filepath.Join(ReferenceBinDir(), argv[0]), nil
	}
	return "", fmt.Errorf("back-off pulling image %q", image)
}

// setUp prepares what outlives a restart of the container: its port, its credential and its volumes.
func (p *LocalPod) setUp(ctx context.Context) error {
	if err := os.MkdirAll(p.Path("/tmp"), 0o700); err != nil {
		return err
	}
	if err := p.syncVolumes(ctx); err != nil {
		return err
	}
	token, err := p.cluster.token(ctx, p.Namespace, p.Spec.ServiceAccountName,
		&authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: p.Name, UID: p.UID})
	if err != nil {
		return err
	}
	kubeconfig, err := p.cluster.KubeconfigFor(clientcmdapi.AuthInfo{Token: token})
	if err != nil {
		return err
	}
	if p.awsEnv, err = p.awsEnvironment(ctx); err != nil {
		return err
	}
	port, err := ReservePort()
	if err != nil {
		return err
	}
	p.port.Store(int32(port))
	return os.WriteFile(p.Path("/kubeconfig"), kubeconfig, 0o600)
}

func (p *LocalPod) startContainer(ctx context.Context) error {
	binary, err := p.binary()
	if err != nil {
		return err
	}
	env, err := p.environment(ctx)
	if err != nil {
		return err
	}
	// Args[0] stays the image's path, since the binary picks its role from it.
	process, err := StartProcess(&exec.Cmd{Path: binary, Args: p.localArgv(), Env: env, Dir: p.Path("/")}, p.logPath())
	if err == nil {
		p.process.Store(process)
	}
	return err
}

// localArgv moves paths into the pod's folder, and adds what a process in a real pod finds by itself.
func (p *LocalPod) localArgv() []string {
	argv, container := p.argv(), p.Spec.Containers[0]
	fallBack := func(flag, value string) {
		if !slices.ContainsFunc(argv, func(arg string) bool { return strings.HasPrefix(arg, flag+"=") }) {
			argv = append(argv, flag+"="+value)
		}
	}
	if slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return filepath.Clean(m.MountPath) == hubKubeconfigDir }) {
		fallBack("--hub-kubeconfig-dir", hubKubeconfigDir)
		if argv[0] != "/registration" {
			fallBack("--workload-source-config", hubKubeconfigDir+"/kubeconfig")
		}
	}
	for i, arg := range argv {
		arg = unescape(arg)
		argv[i] = arg
		if flag, value, ok := strings.Cut(arg, "="); ok && p.isMounted(value) {
			argv[i] = flag + "=" + p.Path(value)
		}
	}
	// Only the long-running commands have probes, and these flags. Jobs get KUBECONFIG.
	if container.ReadinessProbe != nil {
		fallBack("--kubeconfig", p.Path("/kubeconfig"))
		fallBack("--namespace", p.Namespace)
		argv = append(argv, fmt.Sprint("--listen=127.0.0.1:", p.port.Load()))
	}
	return argv
}

func (p *LocalPod) isMounted(path string) bool {
	return slices.ContainsFunc(p.Spec.Containers[0].VolumeMounts, func(m corev1.VolumeMount) bool {
		return strings.HasPrefix(path+"/", filepath.Clean(m.MountPath)+"/")
	})
}

func (p *LocalPod) environment(ctx context.Context) ([]string, error) {
	env := []string{"HOSTNAME=" + p.Name, "TMPDIR=" + p.Path("/tmp"), "KUBECONFIG=" + p.Path("/kubeconfig"), "GORACE=atexit_sleep_ms=0"}
	env = append(env, p.awsEnv...)
	fields := map[string]string{"metadata.name": p.Name, "metadata.namespace": p.Namespace, "metadata.uid": string(p.UID)}
	for _, variable := range p.Spec.Containers[0].Env {
		value := unescape(variable.Value)
		if from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{}); from.FieldRef != nil {
			value = fields[from.FieldRef.FieldPath]
		} else if ref := from.SecretKeyRef; ref != nil {
			data, err := p.secretData(ctx, ref.Name, ref.Optional)
			if err != nil {
				return nil, err
			}
			value = string(data[ref.Key])
		}
		env = append(env, variable.Name+"="+value)
	}
	return env, nil
}

// unescape undoes the quoting that keeps the kubelet from expanding $(NAME).
func unescape(text string) string { return strings.ReplaceAll(text, "$$", "$") }
