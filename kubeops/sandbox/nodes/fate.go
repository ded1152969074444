package nodes

import (
	"regexp"
	"strconv"
	"strings"
)

// A fate is what becomes of a container. It is a word in the image's tag.
type fate string

const (
	runs    fate = ""
	missing fate = "missing"
	flaky   fate = "flaky"
	slow    fate = "slow"
	crash   fate = "crash"
	oom     fate = "oom"
	unready fate = "unready"
)

// A fate starts a word, so that the tag "zoom" runs.
var fateInTag = regexp.MustCompile(`(?:^|[^a-z])(missing|flaky|slow|crash|oom|unready)(?:-(\d{1,3}))?`)

// fateOf also returns the code that a crash of the image exits with.
func fateOf(image string) (f fate, exitCode int32) {
	name, _, _ := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	match := fateInTag.FindStringSubmatch(tag)
	if match == nil {
		return runs, 1
	}
	code, err := strconv.ParseInt(match[2], 10, 32)
	if err != nil || fate(match[1]) != crash {
		code = 1
	}
	return fate(match[1]), int32(code)
}

// fullName spells an image as a container runtime does, with its registry and tag.
func fullName(image string) string {
	if !strings.ContainsAny(image[strings.LastIndex(image, "/")+1:], ":@") {
		image += ":latest"
	}
	first, _, nested := strings.Cut(image, "/")
	switch {
	case !nested:
		return "docker.io/library/" + image
	case !strings.ContainsAny(first, ".:") && first != "localhost":
		return "docker.io/" + image
	}
	return image
}
