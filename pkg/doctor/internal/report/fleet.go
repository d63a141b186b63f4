package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Fleet is the outcome for each of a hub's clusters, the worst first.
type Fleet struct {
	Hub string `json:"hub"`
	// Status is the worst of the clusters.
	Status   Status `json:"status"`
	Clusters []Row  `json:"clusters"`
	Totals   Totals `json:"totals"`
	// Unseen says what could not be read.
	Unseen []string `json:"unseen,omitempty"`
}

// Row is one cluster. A count is nil if its objects could not be read.
type Row struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Version is empty unless our agent reports it.
	Version      string       `json:"version,omitempty"`
	Kubernetes   string       `json:"kubernetes,omitempty"`
	Available    string       `json:"available,omitempty"`
	Heartbeat    *metav1.Time `json:"heartbeat,omitempty"`
	HeartbeatAge string       `json:"-"`
	Works        *int         `json:"works"`
	WorksFailing *int         `json:"worksFailing"`
	WorksDrifted *int         `json:"worksDrifted"`
	AddonsDown   *int         `json:"addonsDown"`
	// Cause is the first problem in a few words, Detail in full, and Rank the place of its check in the chain.
	Cause  string `json:"cause,omitempty"`
	Detail string `json:"detail,omitempty"`
	Rank   int    `json:"-"`
}

// Totals counts clusters.
type Totals struct {
	OK   int `json:"ok"`
	Warn int `json:"warn"`
	Fail int `json:"fail"`
	// Versions counts those that report one.
	Versions map[string]int `json:"versions,omitempty"`
}

// Add adds a cluster.
func (f *Fleet) Add(row Row) {
	f.Clusters = append(f.Clusters, row)
	switch row.Status {
	case Fail:
		f.Totals.Fail++
	case Warn:
		f.Totals.Warn++
	default:
		f.Totals.OK++
	}
	if f.Totals.Versions == nil {
		f.Totals.Versions = map[string]int{}
	}
	if row.Version != "" {
		f.Totals.Versions[row.Version]++
	}
}

// Sort puts the worst first, and sets Status.
func (f *Fleet) Sort() {
	order := []Status{Fail, Warn, OK}
	slices.SortFunc(f.Clusters, func(a, b Row) int {
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status), a.Rank-b.Rank, strings.Compare(a.Name, b.Name))
	})
	if f.Status = OK; len(f.Clusters) > 0 {
		f.Status = f.Clusters[0].Status
	}
}

// Table writes a row for each cluster, and then the totals.
func (f *Fleet) Table(out io.Writer, wide bool) error {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	line := func(cells ...string) {
		if !wide {
			cells = cells[:len(cells)-2]
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // It writes to memory.
	}
	number := func(n *int) string {
		if n == nil {
			return "?"
		}
		return strconv.Itoa(*n)
	}
	line("NAME", "STATUS", "VERSION", "AVAILABLE", "HEARTBEAT", "WORKS", "FAILING", "DRIFTED", "ADDONS-DOWN", "CAUSE", "KUBERNETES", "DETAIL")
	for _, r := range f.Clusters {
		line(r.Name, string(r.Status), short(r.Version), short(r.Available), short(r.HeartbeatAge), number(r.Works), number(r.WorksFailing),
			number(r.WorksDrifted), number(r.AddonsDown), short(r.Cause), short(r.Kubernetes), cmp.Or(r.Detail, "-"))
	}
	_ = table.Flush() // Likewise.
	fmt.Fprintf(&b, "\nClusters: %d; %d ok, %d with warnings, %d failing.", len(f.Clusters), f.Totals.OK, f.Totals.Warn, f.Totals.Fail)
	var versions []string
	for _, version := range slices.Sorted(maps.Keys(f.Totals.Versions)) {
		versions = append(versions, fmt.Sprintf("%s on %d", short(version), f.Totals.Versions[version]))
	}
	if len(versions) > 0 {
		b.WriteString(" Version " + strings.Join(versions, ", ") + ".")
	}
	_, err := io.WriteString(out, b.String()+"\n")
	return err
}

// short keeps one cluster's long text from widening a column for all.
func short(text string) string { return fmt.Sprintf("%.40s", cmp.Or(text, "-")) }
