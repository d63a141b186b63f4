package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// figure is one measurement. Its target is a share of the reference's value, or 0 for none.
type figure struct {
	name          string
	value, target float64
}

// printTable writes Markdown, with the columns for a comparison only if there is one.
func printTable(out io.Writer, ours, reference []figure) error {
	rows := [][]string{{"Figure", "Ours", "Reference", "Ratio", "Target", "Result"}, slices.Repeat([]string{"---"}, 6)}
	for _, f := range ours {
		row := []string{f.name, round(f.value), "", "", "", ""}
		if i := slices.IndexFunc(reference, func(r figure) bool { return r.name == f.name }); i >= 0 {
			theirs := reference[i].value
			row[2] = round(theirs)
			if theirs > 0 {
				row[3] = round(f.value / theirs)
			}
			if f.target > 0 {
				row[4], row[5] = round(f.target), verdict(f, theirs)
			}
		}
		rows = append(rows, row)
	}
	for _, row := range rows {
		if len(reference) == 0 {
			row = row[:2]
		}
		if _, err := fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | ")); err != nil {
			return err
		}
	}
	return nil
}

func verdict(ours figure, theirs float64) string {
	switch {
	case theirs == 0:
		return "not compared" // as after a rest too short for a request
	case ours.value > ours.target*theirs:
		return "**missed**"
	}
	return "met"
}

// round keeps two digits of a number under one, and three of any other.
func round(value float64) string {
	switch {
	case value >= 100:
		return strconv.FormatFloat(math.Round(value), 'f', 0, 64)
	case value >= 1:
		return strconv.FormatFloat(value, 'g', 3, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 2, 64), 64) // it was just formatted
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
