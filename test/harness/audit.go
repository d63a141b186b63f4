package harness

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"
)

// auditPolicy leaves out administrators, and so the specs themselves and the control plane.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, userGroups: ["system:masters"]}
- {level: Metadata}
`

// Request is one entry of a cluster's audit log.
type Request struct {
	Stage      string
	Verb       string
	RequestURI string
	UserAgent  string
	User       struct {
		Username string
		Extra    map[string][]string
	}
	ObjectRef      struct{ APIGroup, Resource, Subresource, Namespace, Name string }
	ResponseStatus struct{ Code int }
	Received       time.Time `json:"requestReceivedTimestamp"`
}

// counts picks one entry for each request. A watch may never complete, and a request that is not
// authenticated is logged only as its response starts.
func (r Request) counts() bool {
	if r.Stage == "ResponseStarted" {
		return r.Verb == "watch" || r.ResponseStatus.Code == http.StatusUnauthorized
	}
	return r.Verb != "watch"
}

// IsWrite reports whether the request would change an object.
func (r Request) IsWrite() bool {
	return slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb)
}

// Pod names the pod whose ServiceAccount token made the request, if any did.
func (r Request) Pod() string {
	if names := r.User.Extra["authentication.kubernetes.io/pod-name"]; len(names) > 0 {
		return names[0]
	}
	return ""
}

func (r Request) String() string {
	return fmt.Sprintf("%s %s by %s: %d", r.Verb, r.RequestURI, r.User.Username, r.ResponseStatus.Code)
}

// AuditMark is a place in the audit log. The zero value is its start.
type AuditMark int64

// MarkAudit returns the present end of the audit log.
func (c *Cluster) MarkAudit() AuditMark {
	info, err := os.Stat(c.Path("audit.log"))
	if err != nil {
		return 0 // The first entry makes the file.
	}
	return AuditMark(info.Size())
}

// Requests returns the requests since the mark that keep accepts, or all if it is nil.
// Administrators' requests are not logged. A watch counts once, when it starts.
func (c *Cluster) Requests(since AuditMark, keep func(Request) bool) ([]Request, error) {
	log, err := os.Open(c.Path("audit.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// Starting one byte early and dropping the first line skips an entry that the mark cut in two.
	reader := bufio.NewReader(io.NewSectionReader(log, max(int64(since)-1, 0), 1<<62))
	var requests []Request
	for skip := since > 0; ; skip = false {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return requests, nil
		} else if err != nil {
			return nil, err
		}
		if skip {
			continue
		}
		var r Request
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, fmt.Errorf("audit log of %s: %w", c.Name, err)
		}
		if r.counts() && (keep == nil || keep(r)) {
			requests = append(requests, r)
		}
	}
}
