// Package input reads Klusterlets and ManifestWorks from users' files, and Klusterlets from chart values.
package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/internal/textfile"
)

// File is a file's content, with a name for messages.
type File struct {
	Name string
	Data []byte
}

// Read reads files by name, where "-" is standard input.
func Read(names []string, stdin io.Reader) (files []File, err error) {
	for _, name := range names {
		file := File{Name: name}
		if name != "-" {
			file.Data, err = textfile.ReadFile(name)
		} else if file.Data, err = textfile.Read(stdin); err != nil {
			err = fmt.Errorf("read standard input: %w", err)
		} else {
			file.Name = "standard input"
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// documents returns the documents of a YAML or JSON file as JSON, without the empty ones.
func documents(file File) ([]json.RawMessage, error) {
	text, err := textfile.Decode(file.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	if values, ok := jsonStream(text); ok {
		return values, nil
	}
	var all []json.RawMessage
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err == nil {
			// A key that is given twice would otherwise lose its first value in silence.
			document, err = yaml.YAMLToJSONStrict(document)
		}
		if err != nil && strings.Contains(err.Error(), "unknown anchor") {
			// The parser would repeat the value, which may be a password.
			err = errors.New("a value starts with * but names no anchor: put it in quotes")
		}
		switch {
		case err != nil && number > 1:
			return nil, fmt.Errorf("%s, document %d, is not valid YAML or JSON: %w%s", file.Name, number, err, textfile.Hint(text))
		case err != nil:
			return nil, fmt.Errorf("%s is not valid YAML or JSON: %w%s", file.Name, err, textfile.Hint(text))
		case string(document) != "null":
			all = append(all, document)
		}
	}
}

// jsonStream splits JSON values that follow one another, as jq prints them. YAML has no such form.
func jsonStream(text []byte) (values []json.RawMessage, ok bool) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return values, errors.Is(err, io.EOF)
		}
		if string(value) != "null" {
			values = append(values, value)
		}
	}
}
