// Package terminal keeps what others have written from steering a terminal.
package terminal

import (
	"io"
	"os"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Printable replaces with a space all that is not printable, line ends included.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// TakesCodes reports whether out is a terminal that takes escape codes. Of those on Windows, only Windows Terminal does unasked.
func TakesCodes(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
}
