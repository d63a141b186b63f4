package object

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
)

// Hash stands in for content that is not worth keeping. Zero stands for none.
type Hash uint64

// HashOf hashes bytes. The result is stored, so the method must not change.
func HashOf(data []byte) Hash {
	sum := sha256.Sum256(data)
	return Hash(binary.BigEndian.Uint64(sum[:]))
}

// HashJSON hashes values that were decoded from JSON, and so cannot fail to encode.
func HashJSON(values ...any) Hash {
	data, _ := json.Marshal(values)
	return HashOf(data)
}
