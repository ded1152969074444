package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// streamPage is large, as each page costs a round trip. It still bounds what
// the server holds for one request.
const streamPage = 2000

// Stream gives visit the JSON of each object that q selects, as it arrives. The
// bytes are valid only during the call, and may lack apiVersion and kind. Visit
// runs within the request's time-out.
func (c *Client) Stream(ctx context.Context, t Type, q Query, visit func(item []byte) error) error {
	return c.stream(ctx, t, q, streamPage, visit)
}

func (c *Client) stream(ctx context.Context, t Type, q Query, pageSize int, visit func([]byte) error) error {
	for from := ""; ; {
		r := c.selecting(t, q).Param("limit", strconv.Itoa(pageSize))
		if from != "" {
			r.Param("continue", from)
		}
		err := c.send(ctx, func(ctx context.Context) error {
			body, err := r.Stream(ctx)
			if err != nil {
				return err
			}
			defer body.Close()
			from, err = readItems(body, visit)
			return err
		})
		if err != nil || from == "" {
			return c.checkServed(t, err)
		}
	}
}

var errNoList = errors.New("the server's answer is not a list of objects")

// readItems reads one page of a list to its end, and returns where the next begins.
func readItems(body io.Reader, visit func([]byte) error) (next string, err error) {
	var page struct {
		Continue string `json:"continue"`
	}
	d, hasItems, kind := json.NewDecoder(body), false, ""
	first, err := d.Token()
	if err == nil && first != json.Delim('{') {
		return "", errNoList
	}
	for err == nil && d.More() {
		var key json.Token
		key, err = d.Token()
		switch {
		case err != nil:
		case key == "items":
			hasItems, err = true, visitItems(d, visit)
		case key == "kind":
			err = d.Decode(&kind)
		case key == "metadata":
			err = d.Decode(&page)
		default:
			err = d.Decode(new(json.RawMessage))
		}
	}
	if err == nil {
		_, err = d.Token() // More is also false where the answer breaks off
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "", errors.New("the server's answer broke off")
	case errors.As(err, new(*json.SyntaxError)):
		return "", fmt.Errorf("the server's answer is not JSON: %w", err)
	case err == nil && !hasItems && !strings.HasSuffix(kind, "List"): // some empty lists have no items at all
		return "", errNoList
	}
	return page.Continue, err
}

func visitItems(d *json.Decoder, visit func([]byte) error) error {
	first, err := d.Token()
	switch {
	case err != nil || first == nil:
		return err
	case first != json.Delim('['):
		return errNoList
	}
	var item json.RawMessage
	for d.More() {
		err = d.Decode(&item)
		if err == nil {
			err = visit(item)
		}
		if err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}
