package main

import (
	"encoding/xml"
	"slices"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
)

func TestWordsKeepTheirColumnsAndStayText(t *testing.T) {
	var row []uv.Cell
	for _, r := range "  <a&b> ✓ok──" {
		row = append(row, uv.Cell{Content: string(r), Width: 1})
	}
	type text struct {
		X     float64 `xml:"x,attr"`
		Value string  `xml:",chardata"`
	}
	var picture struct {
		Texts []text     `xml:"g>text"`
		Rules []struct{} `xml:"g>rect"`
	}
	if err := xml.Unmarshal([]byte(draw("a < b", [][]uv.Cell{row})), &picture); err != nil {
		t.Fatal(err)
	}
	want := []text{{2 * cellWidth, "<a&b>"}, {8.5 * cellWidth, "✓"}, {9 * cellWidth, "ok"}}
	if !slices.Equal(picture.Texts, want) || len(picture.Rules) != 1 {
		t.Errorf("got %+v", picture)
	}
}
