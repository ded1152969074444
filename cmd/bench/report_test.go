package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestVerdicts(t *testing.T) {
	for want, r := range map[string]row{
		"| 2.00 s | 30.00 s | 15.0× | 15×: met |":              {"", inSeconds, samples{9, 1, 2}.median(), 30, timesBetter(15)},
		"| 2.50 s | 30.00 s | 12.0× | 15×: **missed** |":       {"", inSeconds, samples{9, 1, 2, 3}.median(), 30, timesBetter(15)},
		"| 200.0 ms | 400.0 ms | 2.0× | 100 ms: **missed** |":  {"", inMilliseconds, samples{0.2, 0.01}.worst(), 0.4, feelsInstant},
		"| no sample | 1 B | no sample | 100 ms: **missed** |": {"", inBytes, samples{}.worst(), 1, feelsInstant},
		"| 1.50% | 90.00% | 60.0× | 1% and 20×: **missed** |":  {"", inPercent, 1.5, 90, idleTarget(timesBetter(20))},
		"| 0.50% | 2.00% | 4.0× | 1%: met |":                   {"", inPercent, 0.5, 2, idleTarget(target{})},
		"| 2 B | 1 B | 0.5× |  |":                              {"", inBytes, 2, 1, target{}},
	} {
		if got := (table{rows: []row{r}}).String(); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

func TestStartUpDoesNotHideAQuadratic(t *testing.T) {
	for want, cpu := range map[string][3]float64{
		"| 10.0× | 15×: met |":         {0.1, 0.2, 1.1},
		"| 100.0× | 15×: **missed** |": {0.1, 0.11, 1.1},
		"| -10.0× | 15×: **missed** |": {0.2, 0.1, 1.2},
	} {
		if got := (scalingTable{{cpu: cpu}}).String(); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

func TestOnlyTheMarkedPartOfAPageChanges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.md")
	for page, want := range map[string]string{
		"a\n" + beginMarker + "old" + endMarker + "\nz": "a\n" + beginMarker + "\n\nnew\n" + endMarker + "\nz",
		endMarker + beginMarker:                         "",
		"no markers":                                    "",
	} {
		if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := pageWith(path, "new\n"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q became %q, %v", page, got, err)
		}
	}
	if _, err := pageWith("../../docs/performance.md", ""); err != nil {
		t.Error(err)
	}
}

func TestSizes(t *testing.T) {
	if got, err := parseSizes("500,100,500"); err != nil || !slices.Equal(got, []int{100, 500}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range []string{"", "ten", "99", "100001", "100,"} {
		if _, err := parseSizes(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
