package checkpoint

import (
	"time"

	"github.com/strided/strided/internal/share"
)

// holdings is what a state has before a load, wherever it has it.
type holdings struct {
	zones  map[storedZone]*time.Location
	arrays share.Census // of its views, Dynamics and marshallers
}

// held returns the state's holdings, for which it is surveyed if they are ever needed.
func (l *loader) held() *holdings {
	if l.holdings == nil {
		l.holdings = &holdings{zones: map[storedZone]*time.Location{}}
		newSurvey(nil, l.holdings).reference(l.state.plan, l.state.sliceHeader, 0)
	}
	return l.holdings
}

func (h *holdings) addArray(r share.Region) {
	if h != nil {
		h.arrays.Add(r)
	}
}

func (h *holdings) addZone(t time.Time) {
	if h == nil {
		return
	}
	if zone := zoneAt(zoneOf(t), t); h.zones[zone] == nil {
		h.zones[zone] = t.Location()
	}
}
