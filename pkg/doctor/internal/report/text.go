package report

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Style says how text is decorated.
type Style struct{ Colour bool }

const indent = "        "

func (s Style) paint(status Status, text string) string {
	if !s.Colour {
		return text
	}
	code := map[Status]string{OK: "32", Warn: "33", Fail: "1;31", Skip: "2"}[status]
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Text is the report with one line a check. Only problems take more.
func (s Style) Text(r *Report) string {
	var b strings.Builder
	var subject []string
	for _, part := range [][2]string{{"Klusterlet ", r.Klusterlet}, {"cluster ", r.ClusterName}, {"hub ", r.Hub}} {
		if part[1] != "" {
			subject = append(subject, part[0]+part[1])
		}
	}
	if len(subject) > 0 {
		b.WriteString(strings.Join(subject, ", ") + "\n\n")
	}
	group := ""
	for _, c := range r.Checks {
		if c.Group != group {
			group = c.Group
			b.WriteString(group + "\n")
		}
		label := string(c.Status)
		if c.Status == Fail {
			label = "FAIL"
		}
		fmt.Fprintf(&b, "  %s  %s", s.paint(c.Status, fmt.Sprintf("%-4s", label)), c.Title)
		problem := c.Status == Fail || c.Status == Warn
		if !problem && c.Detail != "" {
			fmt.Fprintf(&b, " (%s)", c.Detail)
		}
		if c.Source != "" {
			b.WriteString(" " + s.paint(Skip, "["+string(c.Source)+"]"))
		}
		b.WriteString("\n")
		if problem {
			b.WriteString(explanation(&c))
		}
	}
	b.WriteString("\n")
	if slices.ContainsFunc(r.Checks, func(c Result) bool { return c.Source != "" }) {
		b.WriteString(s.paint(Skip, "[cluster] was seen inside the cluster, [workstation] by contacting the hub from this machine.") + "\n")
	}
	b.WriteString(s.paint(r.Status, summary(r)) + "\n")
	return b.String()
}

// Waiting says which check a join waits on.
func (s Style) Waiting(elapsed time.Duration, c *Result) string {
	return fmt.Sprintf("%s  waiting until: %s\n%s", s.paint(Warn, fmt.Sprintf("%6s", elapsed.Round(time.Second))), c.Title, explanation(c))
}

func explanation(c *Result) string {
	text := indent + c.Detail + "\n"
	for _, note := range c.Notes {
		text += indent + note + "\n"
	}
	if c.Fix != nil {
		text += fmt.Sprintf("%sfix, on the %s: %s\n", indent, c.Fix.On, c.Fix.Text)
		for _, command := range c.Fix.Commands {
			text += indent + "  " + command + "\n"
		}
	}
	return text
}

func summary(r *Report) string {
	counts := map[Status]int{}
	for _, c := range r.Checks {
		counts[c.Status]++
	}
	headline := map[Status]string{OK: "Healthy", Warn: "No failures", Fail: "Not healthy"}[r.Status]
	return fmt.Sprintf("%s: %d ok, %d warned, %d failed, %d skipped.", headline, counts[OK], counts[Warn], counts[Fail], counts[Skip])
}
