// Package packed keeps objects compressed, since a work is mostly text that is seldom read.
package packed

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"sync"
)

// Value is a compressed T. The zero value holds nothing.
type Value[T any] []byte

// A compressor takes a megabyte, so there is one at a time, and the collector may take it at rest.
var (
	packing sync.Mutex
	packers sync.Pool
)

// FromJSON packs the JSON of a T.
func FromJSON[T any](data []byte) Value[T] {
	packing.Lock()
	defer packing.Unlock()
	var out bytes.Buffer
	w, ok := packers.Get().(*flate.Writer)
	if ok {
		w.Reset(&out)
	} else {
		w, _ = flate.NewWriter(&out, flate.BestSpeed) // Only a bad level fails.
	}
	defer packers.Put(w)
	_, _ = w.Write(data) // A buffer takes everything.
	_ = w.Close()
	return bytes.Clone(out.Bytes())
}

// From packs an API object.
func From[T any](value *T) Value[T] {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	// A manifest must keep its bytes, whose hash is stored.
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // What was decoded from JSON encodes.
	return FromJSON[T](data.Bytes())
}

// Unpack returns a fresh copy, or nil.
func (v Value[T]) Unpack() (*T, error) {
	if v == nil {
		return nil, nil
	}
	value := new(T)
	if err := json.NewDecoder(flate.NewReader(bytes.NewReader(v))).Decode(value); err != nil {
		return nil, err
	}
	return value, nil
}
