package textfile

import (
	"crypto/rand"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for name, in := range map[string]string{
		"plain":             "a: é\nb",
		"CRLF":              "a: é\r\nb",
		"CR":                "a: é\rb",
		"UTF-8 with a mark": "\xef\xbb\xbfa: é\nb",
		"UTF-16LE":          "\xff\xfea\x00:\x00 \x00\xe9\x00\r\x00\n\x00b\x00",
		"UTF-16BE":          "\xfe\xff\x00a\x00:\x00 \x00\xe9\x00\n\x00b",
	} {
		if got, err := Decode([]byte(in)); err != nil || string(got) != "a: é\nb" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for name, in := range map[string]string{
		"Latin-1": "a: \xe9\n", "gzip": "\x1f\x8b\x08\x00", "zeros": "\x00\x00\x00",
		"UTF-16LE, no mark": "a\x00:\x00 \x00e\x00\n\x00b\x00",
		"UTF-16BE, no mark": "\x00a\x00:\x00 \x00e\x00\n\x00b",
	} {
		if got, err := Decode([]byte(in)); err == nil || !strings.Contains(err.Error(), "byte order mark") {
			t.Errorf("%s: got %q and %v, want an error that names the encodings", name, got, err)
		}
	}
}

func TestReadStopsAtTheLimit(t *testing.T) {
	if data, err := Read(strings.NewReader(strings.Repeat("x", MaxSize))); err != nil || len(data) != MaxSize {
		t.Errorf("at the limit: got %d bytes, %v", len(data), err)
	}
	if _, err := Read(rand.Reader); err == nil || !strings.Contains(err.Error(), "4 MiB") {
		t.Errorf("endless input: got %v", err)
	}
}
