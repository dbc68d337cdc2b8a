package checkpoint

import (
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// elementRecoder returns the translation of a record's elements to those of a view.
func elementRecoder(_ *container.Reader, rec *container.Record, elem *mem.Type, rules flat.Rules) (*flat.Recoder, error) {
	rules.Widen = true
	return rec.Recoder(elem, &rules)
}
