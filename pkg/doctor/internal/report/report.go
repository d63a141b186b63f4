// Package report is the outcome of a diagnosis, and its text. The JSON form is a public format:
// add fields, never rename one.
package report

import "slices"

// Status is the outcome of a check.
type Status string

// The statuses. Only Fail makes the exit code 1.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
	Skip Status = "skip"
)

// Source is where a result was seen.
type Source string

const (
	// Cluster is what the managed cluster, its operator and its agents report.
	Cluster Source = "cluster"
	// Workstation is what the plugin found by contacting the hub itself.
	Workstation Source = "workstation"
)

// Place is where a fix is to be made.
type Place string

// The places.
const (
	OnHub         Place = "hub"
	OnManaged     Place = "managed cluster"
	OnHosting     Place = "hosting cluster"
	OnWorkstation Place = "workstation"
)

// Fix is what to do about a problem. Words in capitals in its commands are to be replaced.
type Fix struct {
	On       Place    `json:"on"`
	Text     string   `json:"text"`
	Commands []string `json:"commands,omitempty"`
}

// Result is the outcome of one check.
type Result struct {
	ID     string `json:"id"`
	Group  string `json:"group"`
	Title  string `json:"title"`
	Status Status `json:"status"`
	Source Source `json:"source,omitempty"`
	// Detail is the cause of a problem, the reason for a skip, or what was seen.
	Detail string `json:"detail,omitempty"`
	// Notes add to the cause of a problem.
	Notes []string `json:"notes,omitempty"`
	Fix   *Fix     `json:"fix,omitempty"`
	// Brief is the cause in a few words, for a table.
	Brief string `json:"-"`
}

// Report is the outcome of all checks, in the order of a join.
type Report struct {
	Klusterlet  string `json:"klusterlet,omitempty"`
	ClusterName string `json:"clusterName,omitempty"`
	Hub         string `json:"hub,omitempty"`
	// Status is the worst of the checks.
	Status Status   `json:"status"`
	Checks []Result `json:"checks"`
}

// First returns the first result with the status, or nil.
func (r *Report) First(status Status) *Result {
	if i := slices.IndexFunc(r.Checks, func(c Result) bool { return c.Status == status }); i >= 0 {
		return &r.Checks[i]
	}
	return nil
}

// Add appends a result.
func (r *Report) Add(result Result) {
	r.Checks = append(r.Checks, result)
	switch {
	case result.Status == Fail || result.Status == Warn && r.Status != Fail:
		r.Status = result.Status
	case r.Status == "":
		r.Status = OK
	}
}
