package cluster

import (
	"context"
	"net/http"
	"strconv"
	"strings"
)

// LogSource names one run of a container.
type LogSource struct {
	Namespace, Pod, Container string
	// Previous asks for the run before the present one.
	Previous bool
}

// LogTail returns the last lines that a container wrote.
func (c *Client) LogTail(ctx context.Context, from LogSource, lines int) ([]string, error) {
	const mostBytes = 64 << 10
	body, err := c.getRaw(ctx, c.request(http.MethodGet, Target{Type: Pods, Namespace: from.Namespace, Name: from.Pod, Subresource: "log"}).
		Param("container", from.Container).Param("previous", strconv.FormatBool(from.Previous)).
		Param("tailLines", strconv.Itoa(lines)).Param("limitBytes", strconv.Itoa(mostBytes)))
	if err != nil {
		return nil, err
	}
	var tail []string
	for line := range strings.Lines(string(body)) {
		tail = append(tail, strings.TrimRight(line, "\r\n"))
	}
	return tail, nil
}
