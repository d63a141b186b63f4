package plugin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/internal/exit"
	"example.com/klusterlet/pkg/internal/input"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/operator"
)

type renderOptions struct {
	files, values []string
	uid, output   string
	operator      operator.RenderOptions
}

func newRenderCommand() *cobra.Command {
	o := &renderOptions{}
	cmd := &cobra.Command{
		Use:   "render (-f FILE | --values FILE)",
		Short: "Print the objects that the operator would apply for a Klusterlet",
		Long: `Print the objects that the operator keeps for a Klusterlet once it has joined its hub.
They come from the operator's own renderer, and no cluster is contacted. Secrets are left out.

A file may be YAML or JSON, and hold several documents or a List. Objects of other kinds are
ignored. An unknown field or an invalid value is an error.`,
		Example: `  # See what an edit would change
  kubectl get klusterlet klusterlet -o yaml > klusterlet.yaml
  vi klusterlet.yaml
  kubectl klusterlet render -f klusterlet.yaml | kubectl diff -f -

  # The same for new chart values
  kubectl klusterlet render --values values.yaml \
    --uid "$(kubectl get klusterlet klusterlet -o jsonpath={.metadata.uid})" | kubectl diff -f -

  # Preview a cluster with three control-plane nodes and three workers
  kubectl klusterlet render -f klusterlet.yaml --nodes 6 --control-plane-nodes 3`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	fs := cmd.Flags()
	fs.StringArrayVarP(&o.files, "filename", "f", nil, "File with Klusterlets, or - for standard input; may be repeated")
	fs.StringArrayVar(&o.values, "values", nil, "File with chart values, or - for standard input; may be repeated, and later files win")
	fs.IntVar(&o.operator.Nodes, "nodes", 1, "Number of nodes, control-plane nodes included")
	fs.IntVar(&o.operator.ControlPlaneNodes, "control-plane-nodes", 1, "Number of control-plane nodes; 0 for a managed control plane")
	fs.StringVar(&o.uid, "uid", "", "The Klusterlet's metadata.uid, which becomes the agents' --agent-id")
	fs.StringVar((*string)(&o.operator.Cluster), "for", "", "For a hosted Klusterlet, print only the objects of the managed or the management cluster")
	fs.StringVar(&o.operator.Image, "operator-image", "", "The operator's image, which runs where the Klusterlet names none")
	fs.BoolVar(&o.operator.SyncLabels, "enable-sync-labels", false, "As the operator's flag of this name")
	fs.BoolVar(&o.operator.NoAddonNamespace, "disable-default-addon-namespace", false, "As the operator's flag of this name")
	fs.Int32Var(&o.operator.Replicas, "deployment-replicas", 0, "As the operator's flag of this name")
	fs.StringVarP(&o.output, "output", "o", "yaml", "Output format: yaml or json")
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"yaml", "json"}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("for", cobra.FixedCompletions([]string{"managed", "management"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *renderOptions) validate(nodesGiven bool) error {
	r := &o.operator
	if !nodesGiven {
		r.Nodes = max(r.Nodes, r.ControlPlaneNodes)
	}
	switch {
	case (len(o.files) == 0) == (len(o.values) == 0):
		return exit.Usagef("give either -f FILE or --values FILE")
	case r.Nodes < 1 || r.ControlPlaneNodes < 0 || r.ControlPlaneNodes > r.Nodes:
		return exit.Usagef("--nodes must be at least 1, and --control-plane-nodes from 0 to --nodes")
	case r.Replicas < 0:
		return exit.Usagef("--deployment-replicas must not be negative")
	case !slices.Contains([]operator.Cluster{"", operator.ManagedCluster, operator.ManagementCluster}, r.Cluster):
		return exit.Usagef("--for must be managed or management, not %q", r.Cluster)
	case o.output != "yaml" && o.output != "json":
		return exit.Usagef("--output must be yaml or json, not %q", o.output)
	}
	return nil
}

func (o *renderOptions) run(cmd *cobra.Command, _ []string) error {
	if err := o.validate(cmd.Flags().Changed("nodes")); err != nil {
		return err
	}
	klusterlets, err := o.read(cmd.InOrStdin())
	if err != nil {
		return err
	}
	if o.uid != "" && len(klusterlets) > 1 {
		return exit.Usagef("--uid is for one Klusterlet, and there are %d", len(klusterlets))
	}
	// Nothing is printed unless all is: kubectl at the end of a pipe would act on a part.
	var objects []*unstructured.Unstructured
	for i, k := range klusterlets {
		if slices.ContainsFunc(klusterlets[:i], func(other *unstructured.Unstructured) bool { return other.GetName() == k.GetName() }) {
			return fmt.Errorf("there are two Klusterlets named %s", k.GetName())
		}
		k.SetUID(cmp.Or(types.UID(o.uid), k.GetUID()))
		rendered, err := operator.RenderUnstructured(k, o.operator)
		if err != nil {
			return fmt.Errorf("the Klusterlet %s is invalid: %w", k.GetName(), err)
		}
		objects = append(objects, rendered...)
		o.warn(cmd, k)
	}
	return o.print(cmd.OutOrStdout(), distinct(objects))
}

func (o *renderOptions) warn(cmd *cobra.Command, obj *unstructured.Unstructured) {
	k, _ := operatorapi.Decode(obj) // It has been rendered.
	if k.UID == "" {
		cmd.PrintErrf("Warning: Klusterlet %s has no metadata.uid, so the agents' --agent-id is left out; give it with --uid\n", k.Name)
	}
	if o.operator.Cluster == "" && names.LayoutOf(k.Klusterlet).Hosted {
		cmd.PrintErrf("Warning: Klusterlet %s is hosted, so these objects belong on two clusters; choose one with --for\n", k.Name)
	}
}

func (o *renderOptions) read(stdin io.Reader) ([]*unstructured.Unstructured, error) {
	files, err := input.Read(slices.Concat(o.files, o.values), stdin)
	if err != nil {
		return nil, err
	}
	if len(o.files) > 0 {
		return input.Klusterlets(files)
	}
	release, err := input.Values(files)
	if err != nil {
		return nil, err
	}
	image, _, _ := unstructured.NestedString(release.Klusterlet.Object, "spec", "imagePullSpec")
	o.operator.Image = cmp.Or(o.operator.Image, image)
	o.operator.SyncLabels = o.operator.SyncLabels || release.SyncLabels
	o.operator.NoAddonNamespace = o.operator.NoAddonNamespace || release.NoAddonNamespace
	return []*unstructured.Unstructured{release.Klusterlet}, nil
}

// distinct keeps the first of the objects that Klusterlets share, such as CRDs.
func distinct(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	seen := map[[3]string]bool{}
	return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		key := [3]string{object.GetKind(), object.GetNamespace(), object.GetName()}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func (o *renderOptions) print(out io.Writer, objects []*unstructured.Unstructured) error {
	if o.output == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(struct {
			APIVersion string                       `json:"apiVersion"`
			Kind       string                       `json:"kind"`
			Items      []*unstructured.Unstructured `json:"items"`
		}{"v1", "List", objects})
	}
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		var err error
		if documents[i], err = yaml.Marshal(object.Object); err != nil {
			return err
		}
	}
	_, err := out.Write(bytes.Join(documents, []byte("---\n")))
	return err
}
