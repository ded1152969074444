package cluster

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/version"
)

// Minor returns the server's minor version, or 0 if it does not say.
func (c *Client) Minor(ctx context.Context) int {
	if minor := c.KnownMinor(); minor != 0 {
		return minor
	}
	minor, _ := share(ctx, &c.flights, "/version", func(ctx context.Context) (int, error) {
		data, err := c.getRaw(ctx, c.rest.Get().AbsPath("/version"))
		var info version.Info
		if err == nil && json.Unmarshal(data, &info) == nil {
			minor, _ := strconv.Atoi(strings.TrimRight(info.Minor, "+"))
			c.minor.Store(int64(minor))
		}
		return c.KnownMinor(), nil
	})
	return minor
}

// KnownMinor is Minor if the server has been asked, and otherwise 0.
func (c *Client) KnownMinor() int { return int(c.minor.Load()) }
