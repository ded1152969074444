package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
)

// targetSize is the number of Pods at which the targets against k9s apply.
const targetSize = 10_000

type samples []float64

func (s *samples) add(value float64) { *s = append(*s, value) }

// median is NaN if nothing was measured, as is worst.
func (s samples) median() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

func (s samples) worst() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return slices.Max(s)
}

type unit struct {
	format string
	scale  float64
}

var (
	inSeconds      = unit{"%.2f s", 1}
	inMilliseconds = unit{"%.1f ms", 1000}
	inMebibytes    = unit{"%.0f MiB", 1}
	inPercent      = unit{"%.2f%%", 1}
	inBytes        = unit{"%.0f B", 1}
)

func (u unit) show(value float64) string {
	if math.IsNaN(value) {
		return "no sample"
	}
	return fmt.Sprintf(u.format, value*u.scale)
}

// A target is what a row must show. The zero value asks nothing.
type target struct {
	text string
	met  func(ours, theirs float64) bool
}

func timesBetter(factor float64) target {
	return target{fmt.Sprintf("%g×", factor), func(ours, theirs float64) bool { return ours*factor <= theirs }}
}

// feelsInstant is the usual bound for an answer that seems to come at once.
var feelsInstant = target{"100 ms", func(ours, _ float64) bool { return ours <= 0.1 }}

// idleTarget asks for under 1% of a core, and for what also asks, if anything.
func idleTarget(also target) target {
	if also.met == nil {
		return target{"1%", func(ours, _ float64) bool { return ours < 1 }}
	}
	return target{"1% and " + also.text, func(ours, theirs float64) bool { return ours < 1 && also.met(ours, theirs) }}
}

func verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

// binarySize reports the size of the program against its target.
func binarySize(bytes int64) paragraph {
	const most = 40e6
	return paragraph(fmt.Sprintf("The binary is %.1f MB. Under %s.", float64(bytes)/1e6, verdict(fmt.Sprintf("%.0f MB", most/1e6), bytes < most)))
}

// A row compares two figures, of which the lower is the better.
type row struct {
	name         string
	unit         unit
	ours, theirs float64
	target       target
}

type table struct {
	title, rival, note string
	rows               []row
}

func (t table) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "### %s\n\n| | kamend | %s | %[2]s ÷ kamend | target |\n| --- | ---: | ---: | ---: | --- |\n", t.title, t.rival)
	for _, r := range t.rows {
		outcome := ""
		if r.target.met != nil {
			outcome = verdict(r.target.text, r.target.met(r.ours, r.theirs))
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", r.name, r.unit.show(r.ours), r.unit.show(r.theirs), unit{"%.1f×", 1}.show(r.theirs/r.ours), outcome)
	}
	if t.note != "" {
		fmt.Fprintf(&b, "\n%s\n", t.note)
	}
	return b.String()
}

func browserTable(pods int, ours, k9s figures, kubectlGet samples) table {
	atSize := func(factor float64) target {
		if pods != targetSize {
			return target{}
		}
		return timesBetter(factor)
	}
	return table{
		title: fmt.Sprintf("%d Pods", pods), rival: "k9s",
		rows: []row{
			{"first rows on screen", inSeconds, ours.first.median(), k9s.first.median(), atSize(15)},
			{"all rows loaded", inSeconds, ours.all.median(), k9s.all.median(), atSize(4)},
			{"filter", inMilliseconds, ours.filter.median(), k9s.filter.median(), atSize(15)},
			{"peak memory", inMebibytes, ours.memory.median(), k9s.memory.median(), atSize(10)},
			{"idle CPU, of one core", inPercent, ours.idle.median(), k9s.idle.median(), idleTarget(atSize(20))},
			{"terminal bytes for a cursor move", inBytes, ours.moveBytes.median(), k9s.moveBytes.median(), atSize(1)},
			{"a key while rows load, median", inMilliseconds, ours.loadingKeys.median(), k9s.loadingKeys.median(), target{}},
			{"a key while rows load, worst", inMilliseconds, ours.loadingKeys.worst(), k9s.loadingKeys.worst(), feelsInstant},
			{"a key while Pods change, median", inMilliseconds, ours.churnKeys.median(), k9s.churnKeys.median(), target{}},
			{"a key while Pods change, worst", inMilliseconds, ours.churnKeys.worst(), k9s.churnKeys.worst(), feelsInstant},
			{"`-A`: first rows on screen", inSeconds, ours.firstAcross.median(), k9s.firstAcross.median(), target{}},
			{"`-A`: all rows loaded", inSeconds, ours.allAcross.median(), k9s.allAcross.median(), target{}},
			{"`-A`: peak memory once loaded", inMebibytes, ours.memoryAcross.median(), k9s.memoryAcross.median(), target{}},
		},
		note: fmt.Sprintf("`kubectl get pods` takes %s. Pods changed %.0f times a second under kamend and %.0f under k9s. Keys timed while rows loaded: %d and %d; while Pods changed: %d and %d.",
			inSeconds.show(kubectlGet.median()), ours.churnRate, k9s.churnRate,
			len(ours.loadingKeys), len(k9s.loadingKeys), len(ours.churnKeys), len(k9s.churnKeys)),
	}
}

const (
	beginMarker = "<!-- bench: begin -->"
	endMarker   = "<!-- bench: end -->"
)

// pageWith returns a file's text with report in place of what is between its markers.
func pageWith(path, report string) (string, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	before, rest, _ := strings.Cut(string(page), beginMarker)
	_, after, found := strings.Cut(rest, endMarker)
	if !found {
		return "", fmt.Errorf("%s needs %s and then %s", path, beginMarker, endMarker)
	}
	return before + beginMarker + "\n\n" + report + endMarker + after, nil
}
