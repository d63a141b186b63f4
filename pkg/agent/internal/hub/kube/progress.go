package kube

import (
	"io"
	"net/http"
)

// listProgress tells of each part of a list that arrives. On a thin uplink one page can take long.
type listProgress struct {
	next    http.RoundTripper
	arrived func()
}

func (p listProgress) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := p.next.RoundTrip(req)
	if err == nil && resp.StatusCode == http.StatusOK && req.URL.Query().Has("limit") {
		resp.Body = progressBody{resp.Body, p.arrived}
	}
	return resp, err
}

type progressBody struct {
	io.ReadCloser
	arrived func()
}

func (b progressBody) Read(data []byte) (int, error) {
	n, err := b.ReadCloser.Read(data)
	if n > 0 {
		b.arrived()
	}
	return n, err
}
