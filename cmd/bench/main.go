// Command bench measures kamend beside k9s and kubectl: the real programs in a
// real terminal, against a real API server behind a slow link. Each clock stops
// on what the screen or the server shows. It needs Linux, for /proc.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/kamend/kamend/cmd/internal/ptytest"
)

type settings struct {
	kamend  string
	sizes   []int
	runs    int
	objects int
	delay   time.Duration
	idle    time.Duration
	page    string
	parts   []string
	cases   *regexp.Regexp
}

var allParts = []string{"commands", "scaling", "browsers", "hotfix", "find"}

func main() {
	s := settings{sizes: []int{1000, targetSize}, parts: allParts, cases: regexp.MustCompile("")}
	flag.Func("only", "parts to measure, with commas between them (default "+strings.Join(allParts, ",")+")", func(list string) error {
		s.parts = strings.Split(list, ",")
		for _, part := range s.parts {
			if !slices.Contains(allParts, part) {
				return fmt.Errorf("%q is none of %s", part, strings.Join(allParts, ", "))
			}
		}
		return nil
	})
	flag.Func("cases", "a `pattern` for the rows of the scaling table to measure", func(pattern string) (err error) {
		s.cases, err = regexp.Compile(pattern)
		return err
	})
	flag.Func("pods", "numbers of Pods, and of objects to search, with commas between them (default 1000,10000)", func(list string) (err error) {
		s.sizes, err = parseSizes(list)
		return err
	})
	flag.IntVar(&s.runs, "runs", 3, "runs of each measurement")
	flag.IntVar(&s.objects, "objects", 200, "objects to apply; 0 leaves that out")
	flag.DurationVar(&s.delay, "delay", 100*time.Millisecond, "round-trip time of the link to the server")
	flag.DurationVar(&s.idle, "idle", 4*time.Second, "how long to watch an idle browser's CPU time")
	flag.StringVar(&s.page, "write", "", "also put the tables between the markers of this Markdown `file`")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: bench [FLAG...] KAMEND-BINARY")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 || s.runs < 1 || s.objects < 0 || s.delay < 0 || s.idle <= 0 {
		flag.Usage()
		os.Exit(2)
	}
	s.kamend = flag.Arg(0)
	klog.SetLogger(logr.Discard())
	if err := run(s); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseSizes(list string) (sizes []int, err error) {
	for field := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(field)
		if err != nil || n < fewestPods || n > mostPods {
			return nil, fmt.Errorf("%q is not a number from %d to %d", field, fewestPods, mostPods)
		}
		sizes = append(sizes, n)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes), nil
}

func run(s settings) (err error) {
	if runtime.GOOS != "linux" {
		return errors.New("memory and CPU time are read from /proc, which needs Linux")
	}
	if s.kamend, err = filepath.Abs(s.kamend); err != nil {
		return err
	}
	binary, err := os.Stat(s.kamend)
	if err != nil {
		return err
	}
	if s.page != "" {
		// A page without markers is better found out before the minutes are spent.
		if _, err := pageWith(s.page, ""); err != nil {
			return err
		}
	}
	var report strings.Builder
	say := func(part fmt.Stringer) {
		fmt.Println(part)
		fmt.Fprintln(&report, part)
	}
	err = ptytest.Run(func(t ptytest.T) {
		r := newRig(t, s)
		say(r.machine())
		say(binarySize(binary.Size()))
		if slices.Contains(s.parts, "commands") {
			say(r.commands())
		}
		if slices.Contains(s.parts, "scaling") {
			say(r.scaling())
		}
		for _, size := range s.sizes {
			if slices.Contains(s.parts, "browsers") {
				r.growTo(size)
				say(r.browsers())
			}
			if slices.Contains(s.parts, "hotfix") {
				r.growTo(size)
				say(r.hotfix())
			}
		}
		// Its objects come last, so that they weigh on no other part.
		for _, size := range s.sizes {
			if slices.Contains(s.parts, "find") {
				say(r.find(size))
			}
		}
	})
	if err != nil || s.page == "" {
		return err
	}
	page, err := pageWith(s.page, report.String())
	if err != nil {
		return err
	}
	return os.WriteFile(s.page, []byte(page), 0o644)
}

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "bench: %s %s\n", time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}
