// Package textfile reads text the way editors and shells save it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most that is read. Nothing that Kubernetes stores is larger.
const MaxSize = 4 << 20

var errTooLarge = errors.New("it is larger than 4 MiB")

// Read returns all of r. It stops reading, with an error, as soon as there is more than MaxSize.
func Read(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxSize {
		return nil, errTooLarge
	}
	return data, nil
}

// ReadFile is Read for a named file. Its errors name the file.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := Read(f)
	if errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return data, err
}

// Decode turns UTF-8, or UTF-16 with a byte order mark, into UTF-8 with line feeds.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 or UTF-16 text (UTF-16 needs a byte order mark)")
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), nil
}

// Hint names damage from copying and pasting that a YAML parser's error would not, as a clause to
// append to that error. It is empty if there is none.
func Hint(text []byte) string {
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")):
		return " (it starts with a Markdown fence)"
	case bytes.ContainsRune(text, '\u00a0'):
		return " (it has a no-break space in it)"
	case bytes.Contains(text, []byte("\n\t")):
		return " (YAML may not be indented with tabs)"
	}
	return ""
}
