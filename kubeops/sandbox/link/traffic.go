package link

import (
	"slices"
	"sync"
	"time"
)

// MostInFlight returns the most requests that clients have had under way at
// once since Start or Clear, watches excepted.
func (p *Proxy) MostInFlight() int {
	p.traffic.mu.Lock()
	defer p.traffic.mu.Unlock()
	return p.traffic.most
}

// Connections returns how many TCP connections clients have opened since Start.
func (p *Proxy) Connections() int { return int(p.wire.accepted.Load()) }

// traffic counts requests as their clients see them. A request spends a round
// trip on the wire besides its time at the server, so it counts for that much
// longer.
type traffic struct {
	mu       sync.Mutex
	atServer int
	onWire   []time.Time // when each answered request stops counting
	most     int
}

func (t *traffic) begin() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.onWire = slices.DeleteFunc(t.onWire, time.Now().After)
	t.atServer++
	t.most = max(t.most, t.atServer+len(t.onWire))
}

func (t *traffic) end(roundTrip time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.atServer--
	if roundTrip > 0 {
		t.onWire = append(t.onWire, time.Now().Add(roundTrip))
	}
}

func (t *traffic) clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.onWire, t.most = nil, 0
}
