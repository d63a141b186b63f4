package status

import "time"

// A hub stores the whole work anew for each report, and keeps every version until it compacts.
const (
	bytesPerSecond = 64 << 10
	// credit is how far a work may run ahead of that rate: a mebibyte.
	credit = 16 * time.Second
)

// Pace spaces one work's reports, by time and by bytes.
type Pace struct {
	sentAt time.Time
	// paidAt is when the rate has made up for what was sent.
	paidAt time.Time
}

// Sent notes a report, after which the work had a size. Reports that could not wait leave no lasting debt.
func (p *Pace) Sent(size int, now time.Time) {
	debt := min(max(p.paidAt.Sub(now), 0), credit)
	p.sentAt, p.paidAt = now, now.Add(debt+time.Duration(size)*time.Second/bytesPerSecond)
}

// Next returns when the next report may go, given the least time between two.
func (p *Pace) Next(interval time.Duration) time.Time {
	if byTime := p.sentAt.Add(interval); byTime.After(p.paidAt.Add(-credit)) {
		return byTime
	}
	return p.paidAt.Add(-credit)
}
