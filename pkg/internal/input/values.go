package input

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/charts"
	"example.com/klusterlet/pkg/internal/names"
)

const chartName = "klusterlet"

// Release is what the chart makes of values, as far as it shapes the agents.
type Release struct {
	Klusterlet *unstructured.Unstructured
	// These are flags of the release's operator.
	SyncLabels, NoAddonNamespace bool
}

// Values renders the embedded chart with values files. As with Helm, later ones win.
func Values(files []File) (*Release, error) {
	values, err := merge(files)
	if err != nil {
		return nil, err
	}
	c, err := loadChart()
	if err != nil {
		return nil, err
	}
	top, err := chartutil.ToRenderValues(c, values, chartutil.ReleaseOptions{Name: chartName, Namespace: names.OperatorNamespace, IsInstall: true}, nil)
	if err != nil {
		return nil, errors.New(strings.TrimSpace(err.Error()))
	}
	rendered, err := engine.Render(c, top)
	if err != nil {
		return nil, err
	}
	manifest := rendered[chartName+"/templates/klusterlet.yaml"]
	if strings.TrimSpace(manifest) == "" {
		return nil, errors.New("klusterlet.create is false, so the chart makes no Klusterlet")
	}
	klusterlets, err := Klusterlets([]File{{Name: "what the chart makes of the values", Data: []byte(manifest)}})
	if err != nil {
		return nil, err
	}
	release := &Release{Klusterlet: klusterlets[0]}
	release.SyncLabels, _ = values["enableSyncLabels"].(bool)
	release.NoAddonNamespace, _ = values["disableDefaultAddonNamespace"].(bool)
	return release, nil
}

func merge(files []File) (map[string]any, error) {
	merged := map[string]any{}
	for _, file := range files {
		all, err := documents(file)
		if err != nil {
			return nil, err
		}
		for _, document := range all {
			values, err := chartutil.ReadValues(document)
			switch {
			case err != nil:
				return nil, fmt.Errorf("%s is not a map of chart values", file.Name)
			case values["kind"] != nil:
				return nil, fmt.Errorf("%s is a manifest, not chart values: give it with -f", file.Name)
			}
			// This is the heading of `helm get values`, unless it was given -o yaml.
			delete(values, "USER-SUPPLIED VALUES")
			delete(values, "COMPUTED VALUES")
			overlay(merged, values)
		}
	}
	return merged, nil
}

// overlay merges as Helm's --values does: maps by key, and anything else is replaced.
func overlay(base, top map[string]any) {
	for key, value := range top {
		under, isMap := base[key].(map[string]any)
		if over, bothMaps := value.(map[string]any); isMap && bothMaps {
			overlay(under, over)
		} else {
			base[key] = value
		}
	}
}

func loadChart() (*chart.Chart, error) {
	var files []*loader.BufferedFile
	err := fs.WalkDir(charts.FS, chartName, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := charts.FS.ReadFile(path)
		files = append(files, &loader.BufferedFile{Name: strings.TrimPrefix(path, chartName+"/"), Data: data})
		return err
	})
	if err != nil {
		return nil, err
	}
	return loader.LoadFiles(files)
}
