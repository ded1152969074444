package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// procField returns a value from one of /proc's files of "name: value" lines.
func procField(path, name string) string {
	data, _ := os.ReadFile(path)
	if m := regexp.MustCompile(`(?m)^` + name + `\s*:\s*(.*)$`).FindSubmatch(data); m != nil {
		return string(m[1])
	}
	return ""
}

func (r *rig) mebibytes(path, name string) float64 {
	kibibytes, err := strconv.ParseFloat(strings.TrimSuffix(procField(path, name), " kB"), 64)
	if err != nil {
		r.t.Fatalf("reading %s in %s: %v", name, path, err)
	}
	return kibibytes / 1024
}

func (r *rig) peakMemory(pid int) float64 {
	return r.mebibytes(fmt.Sprintf("/proc/%d/status", pid), "VmHWM")
}

// cpuTime adds up the scheduler's account of each thread. The process's own
// stat counts in steps of 10 ms, too coarse for a program that is idle.
func (r *rig) cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range threads {
		data, _ := os.ReadFile(path)
		first, _, _ := strings.Cut(string(data), " ")
		nanoseconds, _ := strconv.ParseInt(first, 10, 64)
		total += time.Duration(nanoseconds)
	}
	if total == 0 {
		r.t.Fatalf("/proc/%d/task/*/schedstat shows no CPU time", pid)
	}
	return total
}

type paragraph string

func (p paragraph) String() string { return string(p) + "\n" }

// machine says what was measured, and on what.
func (r *rig) machine() paragraph {
	version := func(program string, args ...string) string {
		out, _ := r.timed(r.command(r.warm, program, args...))
		return regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(out)
	}
	server, err := r.client.Discovery().ServerVersion()
	r.must(err)
	return paragraph(fmt.Sprintf("%d cores (%s), %.0f GiB, %s/%s, %s. Kubernetes %s, kubectl %s, k9s %s. Round trip %v, terminal %d×%d, runs for each median: %d.",
		runtime.NumCPU(), cmp.Or(procField("/proc/cpuinfo", "model name"), "unnamed"), r.mebibytes("/proc/meminfo", "MemTotal")/1024,
		runtime.GOOS, runtime.GOARCH, runtime.Version(), strings.TrimPrefix(server.GitVersion, "v"),
		version(r.kubectl, "version", "--client"), version(r.k9s, "version", "--short"), r.delay, cols, rows, r.runs))
}
