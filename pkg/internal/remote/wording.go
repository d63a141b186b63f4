package remote

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// steady removes from an error's text what differs between tries, and any password in a URL.
func steady(text string) string {
	text = regexp.MustCompile(`\S+:\d+->`).ReplaceAllString(text, "")
	text = regexp.MustCompile(`(stream ID |LastStreamID=)\d+`).ReplaceAllString(text, "${1}N")
	return regexp.MustCompile(`://\S*@`).ReplaceAllString(text, "://")
}

// oneLine bounds a text and keeps control characters out of terminals and logs.
func oneLine(text string) string {
	const most = 600
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return string(runes)
}

func quoteNames(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return firstFew(quoted)
}

func firstFew(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
