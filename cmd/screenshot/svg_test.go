package main

import (
	"encoding/xml"
	"slices"
	"strings"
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
	if err := xml.Unmarshal([]byte(draw("a < b", []frame{{"c & d", [][]uv.Cell{row}}})), &picture); err != nil {
		t.Fatal(err)
	}
	want := []text{{13 * cellWidth / 2, "1/1 · c & d"}, {2 * cellWidth, "<a&b>"}, {8.5 * cellWidth, "✓"}, {9 * cellWidth, "ok"}}
	if !slices.Equal(picture.Texts, want) || len(picture.Rules) != 1 {
		t.Errorf("got %+v", picture)
	}
}

func TestFramesTakeTurnsAndOnlyTheFirstShowsAtRest(t *testing.T) {
	type group struct {
		Opacity string `xml:"opacity,attr"`
		Style   string `xml:"style,attr"`
	}
	var picture struct {
		Style  string  `xml:"style"`
		Frames []group `xml:"g"`
	}
	blank := frame{rows: [][]uv.Cell{{uv.EmptyCell}}}
	if err := xml.Unmarshal([]byte(draw("", []frame{blank, blank, blank})), &picture); err != nil {
		t.Fatal(err)
	}
	want := []group{{"1", "animation-delay: 0s"}, {"0", "animation-delay: 5s"}, {"0", "animation-delay: 10s"}}
	if !slices.Equal(picture.Frames, want) || !strings.Contains(picture.Style, "33.333%") || !strings.Contains(picture.Style, "turn 15s") {
		t.Errorf("got %+v", picture)
	}
}
