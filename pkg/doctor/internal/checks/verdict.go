package checks

import (
	"fmt"

	"example.com/klusterlet/pkg/doctor/internal/report"
)

// verdict is what a check found. The zero value leaves the check out of the report.
type verdict struct {
	report.Result
	// passable marks a failure that does not keep the checks that need it from running.
	passable bool
	// lacks is what a skipped check was missing. The checks that need it are skipped too.
	lacks string
}

func found(status report.Status, source report.Source, format string, args ...any) verdict {
	return verdict{Result: report.Result{Status: status, Source: source, Detail: fmt.Sprintf(format, args...)}}
}

func ok(source report.Source, format string, args ...any) verdict {
	return found(report.OK, source, format, args...)
}

func warn(source report.Source, format string, args ...any) verdict {
	return found(report.Warn, source, format, args...)
}

func fail(source report.Source, format string, args ...any) verdict {
	return found(report.Fail, source, format, args...)
}

// skip is a check that does not apply or cannot be made. It holds up no other.
func skip(format string, args ...any) verdict { return found(report.Skip, "", format, args...) }

func blocked(lacks string) verdict {
	v := skip("needs %s", lacks)
	v.lacks = lacks
	return v
}

// unread is something on the cluster that the user could not read. That is no fault of the klusterlet.
func unread(what string, err error) verdict {
	return warn(report.Cluster, "cannot read %s: %v", what, err)
}

func (v verdict) fix(on report.Place, text string, commands ...string) verdict {
	v.Fix = &report.Fix{On: on, Text: text, Commands: commands}
	return v
}

func (v verdict) note(format string, args ...any) verdict {
	v.Notes = append(v.Notes, fmt.Sprintf(format, args...))
	return v
}

// list adds the first few lines as notes.
func (v verdict) list(lines []string) verdict {
	const most = 5
	v.Notes = append(v.Notes, lines[:min(most, len(lines))]...)
	if len(lines) > most {
		return v.note("and %d more", len(lines)-most)
	}
	return v
}
