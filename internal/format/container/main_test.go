package container_test

import (
	"testing"

	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }
