package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"github.com/kamend/kamend/cmd/internal/ptytest"
)

const (
	// settle lets the work that follows a load end before idleness is measured.
	settle = 2 * time.Second
	// keyGap is the pause between a key's answer and the next key.
	keyGap   = 50 * time.Millisecond
	churnFor = 5 * time.Second
)

// A browser is how to start a program on a list, and how to read its screen.
type browser struct {
	name, program string
	args          []string // the type's name follows
	// frame matches once the list takes keys. total captures the number of rows
	// once all have come, and prompt the filter that is being typed.
	frame, total, prompt *regexp.Regexp
}

// figures are one browser's samples.
type figures struct {
	first, all, memory                   samples
	firstAcross, allAcross, memoryAcross samples
	filter, idle, moveBytes              samples
	loadingKeys, churnKeys               samples
	churnRate                            float64
}

// browsers measures both on the Pods that there are now, taking turns.
func (r *rig) browsers() table {
	both := []browser{{
		name: "kamend", program: r.kamend, args: []string{"list"},
		frame:  regexp.MustCompile(`Pods`),
		total:  regexp.MustCompile(`Pods (?:\d+ of )?(\d+)\s`),
		prompt: regexp.MustCompile(`(?m)^ ?/([a-z-]*)`),
	}, {
		name: "k9s", program: r.k9s, args: []string{"--splashless", "--command"},
		frame:  regexp.MustCompile(`┌─`),
		total:  regexp.MustCompile(`(?i)pods\(\w+\)\[([\d,]+)\]`),
		prompt: regexp.MustCompile(`🐩 ?[>/] ?([a-z-]*)`),
	}}
	for _, b := range both {
		r.browse(b, []string{"services", "-n", "default"}, func(s session) { s.WaitFor("ClusterIP") }) // fills its caches
	}
	var (
		results [2]figures
		get     samples
	)
	here := []string{"pods", "-n", namespace}
	for run := range r.runs {
		for i, b := range both {
			progress("%s on %d Pods, run %d of %d", b.name, r.pods, run+1, r.runs)
			f := &results[i]
			r.browse(b, here, func(s session) {
				s.load(&f.first, &f.all)
				f.idle.add(s.idleCPU())
				f.moveBytes.add(s.bytesToMove())
				f.filter.add(s.filter())
				f.memory.add(r.peakMemory(s.Pid()))
			})
			r.browse(b, []string{"pods", "-A"}, func(s session) {
				s.load(&f.firstAcross, &f.allAcross)
				f.memoryAcross.add(r.peakMemory(s.Pid()))
			})
		}
		out, took := r.timed(r.command(r.warm, r.kubectl, "get", "pods", "-n", namespace))
		if n := len(podPattern.FindAllString(out, -1)); n != r.pods {
			r.t.Fatalf("kubectl listed %d of %d Pods", n, r.pods)
		}
		get.add(took)
	}
	// One run is enough for keys, as it gives many samples.
	for i, b := range both {
		progress("%s on %d Pods, keys", b.name, r.pods)
		f := &results[i]
		r.browse(b, here, func(s session) {
			s.typeWhileLoading(&f.loadingKeys)
			f.churnRate = s.moveWhileChanging(&f.churnKeys)
		})
	}
	return browserTable(r.pods, results[0], results[1], get)
}

// A session is one run of a browser.
type session struct {
	*ptytest.Terminal
	browser
	rig   *rig
	began time.Time
}

func (r *rig) browse(b browser, args []string, script func(session)) {
	r.inTerminal(r.command(r.warm, b.program, slices.Concat(b.args, args)...), func(term *ptytest.Terminal, began time.Time) {
		script(session{term, b, r, began})
	})
}

func (s session) loaded(screen string) bool {
	m := s.total.FindStringSubmatch(screen)
	return m != nil && strings.ReplaceAll(m[1], ",", "") == strconv.Itoa(s.rig.pods) && podPattern.MatchString(screen)
}

func (s session) load(first, all *samples) {
	s.WaitUntil("a row", podPattern.MatchString)
	first.add(since(s.began))
	s.WaitUntil("all rows", s.loaded)
	all.add(since(s.began))
}

// idleCPU returns the percentage of one core that is used with no key pressed.
func (s session) idleCPU() float64 {
	time.Sleep(settle)
	began, before := time.Now(), s.rig.cpuTime(s.Pid())
	time.Sleep(s.rig.idle)
	used := s.rig.cpuTime(s.Pid()) - before
	if !s.loaded(s.Screen()) {
		s.Fatalf("the list went away while idle")
	}
	return 100 * used.Seconds() / since(began)
}

// highlighted returns the Pod in the one row whose background stands out.
func (s session) highlighted() string {
	byLook := map[string][]string{}
	for _, row := range s.Cells() {
		var line strings.Builder
		for _, cell := range row {
			line.WriteString(cell.Content)
		}
		if name := podPattern.FindString(line.String()); name != "" {
			style := row[len(row)/8].Style // within the name
			look := fmt.Sprint(style.Bg, style.Attrs&uv.AttrReverse)
			byLook[look] = append(byLook[look], name)
		}
	}
	for _, names := range byLook {
		if len(names) == 1 && len(byLook) == 2 {
			return names[0]
		}
	}
	return ""
}

func (s session) awaitCursor(pod int) {
	want := podPrefix + podNumber(pod)
	s.WaitUntil("the cursor on "+want, func(string) bool { return s.highlighted() == want })
}

// move takes the cursor down a row on even turns and back up on odd ones.
func (s session) move(turn int) (seconds float64) {
	began := time.Now()
	s.Send([]string{"j", "k"}[turn%2])
	s.awaitCursor(1 - turn%2)
	defer time.Sleep(keyGap)
	return since(began)
}

// bytesToMove takes a median, which leaves out the frames in which ages tick.
func (s session) bytesToMove() float64 {
	s.awaitCursor(0)
	var written samples
	for turn := range 10 {
		before := s.BytesWritten()
		s.move(turn)
		written.add(float64(s.BytesWritten() - before))
	}
	return written.median()
}

// filter looks for the last Pod, which also shows that every row was there.
func (s session) filter() (seconds float64) {
	s.openPrompt()
	last := podNumber(s.rig.pods - 1)
	began := time.Now()
	s.Send(last, ptytest.Enter)
	s.WaitUntil("only Pod "+last, func(screen string) bool {
		return slices.Equal(podPattern.FindAllString(screen, -1), []string{podPrefix + last})
	})
	return since(began)
}

func (s session) openPrompt() {
	s.Send("/")
	s.awaitPrompt("")
}

func (s session) awaitPrompt(text string) {
	s.WaitUntil(fmt.Sprintf("%q in the prompt", text), func(screen string) bool {
		m := s.prompt.FindStringSubmatch(screen)
		return m != nil && m[1] == text
	})
}

// typeWhileLoading times the echo of a filter that every row passes, as there
// may be no row yet for a cursor to move to.
func (s session) typeWhileLoading(latencies *samples) {
	s.WaitUntil("the list's frame", s.frame.MatchString)
	s.openPrompt()
	for typed := ""; !s.loaded(s.Screen()); time.Sleep(keyGap) {
		key := ptytest.Backspace
		if typed == podPrefix {
			typed = typed[:len(typed)-1]
		} else {
			key = podPrefix[len(typed):][:1]
			typed += key
		}
		began := time.Now()
		s.Send(key)
		s.awaitPrompt(typed)
		latencies.add(since(began))
		if since(s.began) > patience.Seconds() {
			s.Fatalf("waited %v for all rows", patience)
		}
	}
	s.Send(ptytest.Esc)
	s.WaitUntil("the prompt to close", func(screen string) bool { return !s.prompt.MatchString(screen) && s.loaded(screen) })
}

func (s session) moveWhileChanging(latencies *samples) (rate float64) {
	s.awaitCursor(0)
	stop := s.rig.churn()
	for turn, began := 0, time.Now(); time.Since(began) < churnFor; turn++ {
		latencies.add(s.move(turn))
	}
	restarts, rate := stop()
	s.WaitFor(strconv.Itoa(restarts))
	return rate
}
