package cluster

import "slices"

// Versions returns a type in each version that the server was last known to serve.
func (c *Client) Versions(t Type) []Type {
	return slices.DeleteFunc(slices.Clone(c.knownTypes()), func(other Type) bool { return other.Group != t.Group || other.Resource != t.Resource })
}
