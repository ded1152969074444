package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

func addFormatFlag(cmd *cobra.Command, format *string) {
	cmd.Flags().StringVarP(format, "output", "o", "", "`json` prints one record a line, and wide every column in full")
}

func printRecords[R any](c *cli, format string, records []R, damaged []error, table func([]R, time.Time, int) string, none string) error {
	for _, err := range damaged {
		c.tell("kamend: " + err.Error())
	}
	switch {
	case format == "json":
		for _, r := range records {
			printJSON(r, "")
		}
	case format != "" && format != "wide":
		return fmt.Errorf("-o is json or wide, not %q", format)
	case len(records) == 0:
		c.tell(none)
	default:
		fmt.Print(table(records, time.Now(), tableWidth(format)))
	}
	return nil
}

func tableWidth(format string) int {
	const unlimited = 1 << 24
	if format == "wide" {
		return unlimited
	}
	return outputWidth()
}
