package random

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSeedDecidesFunction(t *testing.T) {
	for seed := range uint64(50) {
		assert.Equal(t, New(seed).spec, New(seed).spec)
		assert.NotEqual(t, New(seed).spec.Source, New(seed+1).spec.Source)
	}
}
