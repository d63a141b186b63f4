package harness_test

import (
	"testing"
	"time"

	"example.com/klusterlet/test/harness/suite"
)

func TestHarness(t *testing.T) {
	suite.Run(t, "Harness", time.Minute, 50*time.Millisecond)
}
